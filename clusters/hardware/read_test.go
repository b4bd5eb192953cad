package hardware_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/seatrial/seatrial/clusters/hardware"
	"github.com/seatrial/seatrial/clusters/internal/assign"
	"github.com/seatrial/seatrial/internal/madeup"
)

const (
	head  = "hostname,bmc_ip,bmc_username,bmc_password,mac,ip_address,netmask,gateway,nameservers,labels,disk,vlan_id\n"
	first = "cp-1,10.0.1.1,root,s3cret-one,02:ab:00:00:00:01,10.0.0.21,255.255.255.0,10.0.0.1,10.0.0.2|10.0.0.3,type=cp|rack=a,/dev/sda,7\n"
	clean = head + first + "cp-2,10.0.1.2,root,s3cret-two,02:ab:00:00:00:02,10.0.0.22,255.255.255.0,10.0.0.1,10.0.0.2,type=cp,/dev/nvme0n1,\n"
)

func read(t testing.TB, text string) *hardware.File {
	t.Helper()
	file, err := hardware.Read("h.csv", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// summary gives each finding as "line:rule", with a question mark after a warning.
func summary(file *hardware.File) string {
	var all []string
	for _, f := range file.Validate() {
		all = append(all, fmt.Sprint(f.Line, ":", f.Rule, map[bool]string{true: "?"}[f.Severity == "warning"]))
	}
	return strings.Join(all, " ")
}

func edit(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func TestReadGivesEveryCell(t *testing.T) {
	want := hardware.Machine{
		Hostname: "cp-1", IPAddress: "10.0.0.21", Netmask: "255.255.255.0", Gateway: "10.0.0.1", Nameservers: []string{"10.0.0.2", "10.0.0.3"},
		MACAddress: "02:ab:00:00:00:01", Disk: "/dev/sda", Labels: map[string]string{"type": "cp", "rack": "a"},
		BMCIPAddress: "10.0.1.1", BMCUsername: "root", BMCPassword: `s3c,"ret`, VLANID: "7", Extra: map[string]string{"Vendor": "Dell"},
	}
	file := read(t, "Vendor,"+head+"Dell,"+strings.Replace(first, "s3cret-one", `"s3c,""ret"`, 1))
	if diff := cmp.Diff([]hardware.Machine{want}, file.Machines); diff != "" || summary(file) != "" || file.Machines[0].Vendor() != "dell" {
		t.Error(diff, file.Validate())
	}
}

func TestSavedFormsReadLikeTheCleanFile(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(edit(",", "\t", "\n", "\r\n"))
	for name, test := range map[string]struct{ text, findings string }{
		"CRLF":               {edit("\n", "\r\n"), ""},
		"CR":                 {edit("\n", "\r"), "1:csv-form?"},
		"no final newline":   {strings.TrimSpace(clean), ""},
		"blank lines":        {"\n" + edit("\n", "\n\n"), ""},
		"BOM":                {"\uFEFF" + clean, "1:csv-form?"},
		"UTF-16 with tabs":   {utf16, "1:csv-form? 1:csv-form?"},
		"semicolons":         {edit(",", ";"), "1:csv-form?"},
		"sep line":           {"sep=;\n" + edit(",", ";"), "1:csv-form? 2:csv-form?"},
		"title":              {"Hostname, MAC and \"disk\n,,,\n" + clean, "1:csv-form?"},
		"comment as header":  {"# " + head + clean, "1:csv-form?"},
		"header case":        {edit("hostname", "HostName", "ip_address", "IP Address", "bmc_ip", "BMC-IP"), "1:csv-form?"},
		"space after commas": {edit(",", ", "), "1:csv-form?"},
		"space before quote": {edit("/dev/sda", ` "/dev/sda"`), "2:csv-form?"},
		"pasted spaces":      {edit("cp-2", "\u200Bcp-2\u00A0"), "3:csv-form?"},
		"spaces in labels":   {edit("type=cp|", "type = cp | "), ""},
		"empty rows":         {clean + ",,,,,,,,,,,\n,,\n", "4:csv-form?"},
		"commented-out row":  {clean + "#" + first, "4:csv-form?"},
		"Markdown fence":     {"```csv\n" + clean + "```\n", "1:csv-form? 5:csv-form?"},
		"repeated header":    {edit("cp-2", head+"cp-2"), "3:csv-form?"},
		"trailing commas":    {edit(",7\n", ",7,,\n"), "2:csv-form?"},
		"an empty column":    {edit("\n", ",\n"), ""},
		"MAC case, hyphens":  {edit("02:ab:00:00:00:01", "02-AB-00-00-00-01", "02:ab:00:00:00:02", "02ab.0000.0002"), ""},
		"MAC bare, spaced":   {edit("02:ab:00:00:00:01", "02AB00000001", "02:ab:00:00:00:02", "02 ab 00 00 00 02"), "2:csv-form?"},
		"nameserver commas":  {edit("10.0.0.2|10.0.0.3", `"10.0.0.2, 10.0.0.3"`), "2:csv-form?"},
	} {
		t.Run(name, func(t *testing.T) {
			file := read(t, test.text)
			if diff := cmp.Diff(read(t, clean).Machines, file.Machines); diff != "" || summary(file) != test.findings {
				t.Errorf("%s%q, want %s", diff, file.Validate(), test.findings)
			}
		})
	}
}

func TestEveryRuleTrips(t *testing.T) {
	for _, test := range []struct{ text, findings, message string }{
		{" \n", "0:csv-syntax", "empty"},
		{"PK\x03\x04\x00", "0:csv-syntax", "workbook"},
		{edit("root,s3cret-one", "root,s3cret,one"), "2:csv-syntax", "13 cells"},
		{edit("root,s3cret-one,", "s3cret-one,", "/dev/nvme0n1", "sda"), "2:csv-syntax 3:csv-disk", "11 cells"},
		{edit("s3cret-one", `s3cret"one`, "/dev/nvme0n1", "sda"), "2:csv-syntax 3:csv-disk", "quotation mark"},
		{edit("s3cret-two", "s3cret,two", "nvme0n1,", "nvme0n1"), "3:csv-syntax", "under mac is under ip_address"},
		{first, "1:csv-columns", "no header"},
		{edit("mac,", "mac_address,", "disk,", "x,"), "1:csv-columns 1:csv-columns", `rename "mac_address"`},
		{edit("vlan_id", "vlan"), "1:csv-columns?", `"vlan" is ignored`},
		{edit("hostname,", "disk,hostname,", "cp-", "x,cp-"), "1:csv-columns?", "two disk columns"},
		{head + strings.Repeat(",\n", 100_001), "0:csv-limit 2:csv-form?", "100000 rows"},
		{strings.Repeat("x", 32<<20+1), "0:csv-limit", "32 MiB"},
		{edit("cp-1", "CP_1"), "2:csv-hostname", "lower-case"},
		{edit("10.0.0.21", "10.0.0.21/24"), "2:csv-ip", `"10.0.0.21/24"`},
		{edit("10.0.0.21", "fd00::21"), "", ""},
		{edit(",10.0.0.1,", ",router,"), "2:csv-gateway 3:csv-gateway", "gateway is not an IP address"},
		{edit("|10.0.0.3", "|", ",10.0.0.2,", ",,"), "2:csv-nameservers 3:csv-nameservers", "empty"},
		{edit("21,255.255.255.0", "21,"), "2:csv-netmask", "empty"},
		{edit(":00:01", ":01", "02:ab:00:00:00:02", "2.0E+11"), "2:csv-mac 3:csv-mac", `"02:ab:00:00:01"`},
		{edit("/dev/sda", "/dev/disk/by-id/x"), "2:csv-disk", "directly under /dev"},
		{edit("sda", "sda2", "0n1", "0n1p3"), "2:csv-disk-partition? 3:csv-disk-partition?", "use /dev/sda"},
		{edit("rack=a", "rack", "type=cp,", "a=b=c,"), "2:csv-labels 3:csv-labels", "label 2"},
		{edit("rack=a", "-=a", "type=cp,", "type=c p,"), "2:csv-labels 3:csv-labels", "key"},
		{edit("10.0.1.1", "10.0.1.1:443", "10.0.1.2", ""), "2:csv-bmc 3:csv-bmc", "port"},
		{edit("10.0.1.1,root,s3cret-one", ",,"), "", ""},
		{edit("s3cret-one", "", "root,s3cret-two", ",s3cret-two"), "2:csv-bmc-credentials 3:csv-bmc-credentials", "bmc_password"},
		{edit(",7", ",4095", "0n1,", "0n1,0"), "2:csv-vlan 3:csv-vlan", "4094"},
		{clean + strings.ReplaceAll(first, ":", "-"), "4:csv-dup-hostname 4:csv-dup-ip 4:csv-dup-mac 4:csv-dup-bmc-ip", "h.csv:2"},
		{"Title\n\n" + edit("s3cret-one", "\"s3cret\none\"", "cp-2", "_"), "1:csv-form? 6:csv-hostname", "above"},
	} {
		file := read(t, test.text)
		if found := file.Validate(); summary(file) != test.findings || len(found) > 0 && !strings.Contains(found[0].Message, test.message) {
			t.Errorf("%.300s\ngot  %q\nwant %s, saying %s", test.text, found, test.findings, test.message)
		}
	}
}

func TestNoFindingHoldsThePasswordWhereverItIs(t *testing.T) {
	for _, password := range []string{"S3cret!", "s3cret", "s3cret=a b", "s3cret/x", `s3cret"`} {
		row := strings.Split(strings.Replace(strings.TrimSpace(first), "s3cret-one", password, 1), ",")
		texts := []string{strings.Join(row, ",")}
		for i := range row {
			swapped := slices.Clone(row)
			swapped[i], swapped[3] = row[3], row[i]
			for _, cells := range [][]string{swapped, append(slices.Delete(slices.Clone(row), i, i+1), ""), slices.Insert(slices.Clone(row), i, "")[:len(row)]} {
				texts = append(texts, head+strings.Join(cells, ","))
			}
		}
		for _, text := range texts {
			for _, f := range read(t, text).Validate() {
				if strings.Contains(strings.ToLower(f.Error()), "s3cret") {
					t.Errorf("%s\ngives %v", text, f)
				}
			}
		}
	}
}

func TestValidateRowsMadeInGo(t *testing.T) {
	machines := madeup.Machines(nil, "GPU_big", 300)
	machines = append(machines, madeup.Machines(machines, "GPU_big", 2)...)
	if found := hardware.Validate(machines, nil); len(found) > 0 || machines[301].Hostname != "gpu-big-302" {
		t.Fatal(found, machines[301].Hostname)
	}
	machines[1].IPAddress = machines[0].IPAddress
	want := "hardware[gpu-big-2].ip_address: error: ip_address 10.128.1.1 is already used in hardware[gpu-big-1]; give each machine its own [csv-dup-ip]"
	if err := hardware.Validate(machines, nil).Err(); err == nil || err.Error() != want {
		t.Error(err)
	}
}

func TestWriteFileReplacesAndReadsBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "h.csv")
	machines := read(t, clean).Machines
	machines[1].Extra = map[string]string{"vendor": "hp"}
	for _, written := range [][]hardware.Machine{madeup.Machines(nil, "x", 9), machines} {
		if err := hardware.WriteFile(path, written); err != nil {
			t.Fatal(err)
		}
	}
	got, err := hardware.ReadFile(path)
	if diff := cmp.Diff(machines, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	const want = "hostname,ip_address,netmask,gateway,nameservers,mac,disk,labels,bmc_ip,bmc_username,bmc_password,vlan_id,vendor\n" +
		"cp-1,10.0.0.21,255.255.255.0,10.0.0.1,10.0.0.2|10.0.0.3,02:ab:00:00:00:01,/dev/sda,rack=a|type=cp,10.0.1.1,root,s3cret-one,7,\n"
	if data, _ := os.ReadFile(path); !strings.HasPrefix(string(data), want) {
		t.Error(string(data))
	}
}

func TestSplitAndIndex(t *testing.T) {
	machines := madeup.Machines(nil, "x", 7)
	for size, want := range map[int]string{-1: "[] true", 0: "[] true", 1: "[1 1 1 1 1 1 1] false", 3: "[3 4] false", 7: "[7] false", 8: "[] true"} {
		chunks, err := hardware.Split(machines, size)
		var sizes []int
		for _, chunk := range chunks {
			sizes = append(sizes, len(chunk))
		}
		if got := fmt.Sprint(sizes, err != nil); got != want {
			t.Errorf("size %d: %s, want %s", size, got, want)
		}
	}
	index, err := hardware.ByMAC(machines)
	if diff := cmp.Diff(machines, hardware.Sorted(index)); err != nil || diff != "" {
		t.Error(err, diff)
	}
	machines[1].MACAddress = strings.ToUpper(machines[0].MACAddress)
	if _, err := hardware.ByMAC(machines); err == nil {
		t.Error("a shared MAC address lost a machine silently")
	}
}

// FuzzRead demands that any text is either refused, or written again as a clean file of the same machines.
func FuzzRead(f *testing.F) {
	f.Add(clean)
	f.Add("Title\n" + edit(",", "; ", "\n", ";x\r\n"))
	f.Fuzz(func(t *testing.T, text string) {
		file := read(t, text)
		assign.Serve(assign.RowsOf(file.Machines), []assign.Demand{{Count: 2}}, nil)
		if file.Validate().Err() != nil {
			return
		}
		var written bytes.Buffer
		if err := hardware.Write(&written, file.Machines); err != nil {
			t.Fatal(err)
		}
		again := read(t, written.String())
		if diff := cmp.Diff(file.Machines, again.Machines); diff != "" || again.Validate().Err() != nil {
			t.Fatalf("%s%v\n%s", diff, again.Validate(), &written)
		}
	})
}
