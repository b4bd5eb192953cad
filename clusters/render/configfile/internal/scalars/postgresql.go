package scalars

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// PostgreSQL reads a number in the parameter's own unit, unless it has another, and any start of a
// boolean that is unique.
var PostgreSQL = Reader{
	Bool: func(text string) (value, ok bool) {
		starts := func(word string, least int) bool {
			return len(text) >= least && strings.HasPrefix(word, strings.ToLower(text))
		}
		value = starts("true", 1) || starts("yes", 1) || starts("on", 2) || text == "1"
		return value, value || starts("false", 1) || starts("no", 1) || starts("off", 2) || text == "0"
	},
	Integer: pgInteger,
	Real: func(name, text string) (float64, bool) {
		number, _, ok := pgAmount(name, text, "")
		return number, ok
	},
	Hint: map[string]string{
		string(Storage):  "PostgreSQL takes B, kB, MB, GB and TB, in just this case",
		string(Duration): "PostgreSQL takes us, ms, s, min, h and d, in lower case",
		string(Quantity): "PostgreSQL takes no Kubernetes quantity",
	},
}

// measure is a unit: what it measures, its size in bytes or milliseconds, and that of the next smaller one.
type measure struct {
	of            Unit
	size, smaller float64
}

var pgMeasures = map[string]measure{
	"B": {Storage, 1, 0}, "kB": {Storage, 1 << 10, 1}, "MB": {Storage, 1 << 20, 1 << 10}, "GB": {Storage, 1 << 30, 1 << 20}, "TB": {Storage, 1 << 40, 1 << 30},
	"us": {Duration, 1e-3, 0}, "ms": {Duration, 1, 1e-3}, "s": {Duration, 1e3, 1}, "min": {Duration, 6e4, 1e3}, "h": {Duration, 36e5, 6e4}, "d": {Duration, 864e5, 36e5},
}

// pgOwnMeasures holds the unit of each integer parameter that has one, as pg_settings gives it.
var pgOwnMeasures = func() map[string]measure {
	own := map[string]measure{}
	for m, names := range map[measure]string{
		pgMeasures["B"]: "log_parameter_max_length log_parameter_max_length_on_error track_activity_query_size wal_decode_buffer_size",
		pgMeasures["kB"]: `autovacuum_work_mem gin_pending_list_limit huge_page_size log_rotation_size log_temp_files
			logical_decoding_work_mem maintenance_work_mem max_stack_depth temp_file_limit vacuum_buffer_usage_limit
			wal_skip_threshold work_mem sort_mem vacuum_mem`,
		{of: Storage, size: 8 << 10}: `backend_flush_after bgwriter_flush_after checkpoint_flush_after commit_timestamp_buffers
			effective_cache_size io_combine_limit io_max_combine_limit min_parallel_index_scan_size min_parallel_table_scan_size
			multixact_member_buffers multixact_offset_buffers notify_buffers serializable_buffers shared_buffers
			subtransaction_buffers temp_buffers transaction_buffers wal_buffers wal_writer_flush_after`,
		pgMeasures["MB"]: "max_slot_wal_keep_size max_wal_size min_dynamic_shared_memory min_wal_size wal_keep_size",
		pgMeasures["ms"]: `auto_explain.log_min_duration autovacuum_vacuum_cost_delay bgwriter_delay client_connection_check_interval
			deadlock_timeout idle_in_transaction_session_timeout idle_session_timeout lock_timeout log_autovacuum_min_duration
			log_min_duration_sample log_min_duration_statement log_startup_progress_interval max_standby_archive_delay
			max_standby_streaming_delay recovery_min_apply_delay statement_timeout tcp_user_timeout transaction_timeout
			vacuum_cost_delay wal_receiver_timeout wal_retrieve_retry_interval wal_sender_timeout wal_writer_delay`,
		pgMeasures["s"]: `archive_timeout authentication_timeout autovacuum_naptime checkpoint_timeout checkpoint_warning
			idle_replication_slot_timeout post_auth_delay pre_auth_delay tcp_keepalives_idle tcp_keepalives_interval
			wal_receiver_status_interval`,
		pgMeasures["min"]: "log_rotation_age old_snapshot_threshold wal_summary_keep_time",
	} {
		for name := range strings.FieldsSeq(names) {
			own[name] = m
		}
	}
	return own
}()

// pgNumber matches a real, or else an integer as C writes it, and a unit.
var pgNumber = regexp.MustCompile(`^\s*(?:([-+]?(?:\d+\.\d*|\.\d+|\d+)[eE][-+]?\d+|[-+]?(?:\d+\.\d*|\.\d+))|([-+]?(?:0[xX][0-9a-fA-F]+|\d+)))\s*([a-zA-Z]*)\s*$`)

// pgInteger rounds as the server does. Without a unit, the result is in the parameter's own.
func pgInteger(name, text string, unit Unit) (int64, bool) {
	number, own, ok := pgAmount(name, text, unit)
	if number = math.RoundToEven(number); unit != "" && number > 0 { // -1 stands for a default, and is no amount
		number *= own.size
	}
	return int64(number), ok && math.Abs(number) < math.MaxInt64
}

// pgAmount returns a value in the parameter's own unit, and that unit.
func pgAmount(name, text string, unit Unit) (float64, measure, bool) {
	m := pgNumber.FindStringSubmatch(text)
	if m == nil {
		return 0, measure{}, false
	}
	number, err := strconv.ParseFloat(m[1], 64)
	if m[2] != "" {
		var i int64
		i, err = strconv.ParseInt(m[2], 0, 64)
		number = float64(i)
	}
	own, known := pgOwnMeasures[strings.ToLower(name)]
	if !known || unit != "" && unit != own.of {
		own = measure{of: unit, size: 1}
	}
	if given := pgMeasures[m[3]]; m[3] != "" {
		if given.of == "" || given.of != own.of {
			return 0, own, false
		}
		if number *= given.size; given.smaller > 0 {
			number = math.RoundToEven(number/given.smaller) * given.smaller
		}
		number /= own.size
	}
	return number, own, err == nil
}
