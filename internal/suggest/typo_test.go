package suggest_test

import (
	"testing"

	"github.com/seatrial/seatrial/internal/suggest"
)

func TestTypo(t *testing.T) {
	choices := []string{"LOG_LEVEL", "HTTP_PROXY", "MIN_CONNECTIONS", "DB_HOST", "UID", "mongod", "http", "app", "/var/lib/data", "shard-10", "mysql", "POD_IP", "KAFKA_SSL_ENABLED", "serflan-tcp"}
	for name, want := range map[string]string{
		"LOGLEVEL": "LOG_LEVEL", "LOG-LEVEL": "LOG_LEVEL", "log_level": "LOG_LEVEL", "LOG_LEVAL": "LOG_LEVEL", "LOG_LVEEL": "LOG_LEVEL",
		"mongodb": "mongod", "pap": "app", "/var/lib/data/": "/var/lib/data", "HTP_PROXY": "HTTP_PROXY",
		"LOG_LEVEL": "", "HTTPS_PROXY": "", "http_proxy": "", "MAX_CONNECTIONS": "", "DB_PORT": "", "PUID": "", "GID": "",
		"mysqlx": "", "POD_IPS": "", "KAFKA_SASL_ENABLED": "", "serfwan-tcp": "", "mysqll": "mysql", "KAFKA_SSL_ENABLE": "KAFKA_SSL_ENABLED",
		"mongos": "", "https": "", "api": "", "/var/lib/data2": "", "/var/log/data": "", "shard-20": "", "": "",
	} {
		if got := suggest.Typo(name, choices); got != want {
			t.Errorf("Typo(%q) = %q, want %q", name, got, want)
		}
	}
}
