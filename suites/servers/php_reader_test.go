package servers_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/clusters/render/configfile"
	"github.com/seatrial/seatrial/clusters/render/configfile/filematch"
)

func openPHP(t *testing.T) server {
	r := &phpReader{
		php:        newProgram(t, "usr/bin/php[0-9]*", scratch(t)),
		extensions: filepath.Dir(packaged(t, "usr/lib/php/*/ctype.so")),
		match:      filematch.PHPINI,
		evaluated:  map[string]string{},
	}
	return server{
		reader: r, dialect: phpINI{}, version: r.php.version(t), parameters: phpParameters,
		constraint: configfile.Constraint{Format: configfile.PHPINI},
		stock:      []string{stockFile(t, "usr/lib/php/*/php.ini-production"), stockFile(t, "usr/lib/php/*/php.ini-development")},
	}
}

// A phpReader starts PHP with a file as its php.ini, and has a script report what came of it.
type phpReader struct {
	php        program
	extensions string // the directory of the modules
	match      fileMatcher
	evaluated  map[string]string
}

// phpReport prints a phpAnswer. PHP starts even after a syntax error, so the script looks for one.
// The command-line program sets a few directives by itself, whatever the file says.
const phpReport = `
$keys = parse_ini_file(php_ini_loaded_file());
if ($keys === false) exit(1);
$own = ['display_errors', 'html_errors', 'register_argc_argv', 'implicit_flush', 'output_buffering', 'max_execution_time', 'max_input_time'];
$values = $numbers = [];
foreach (array_diff(array_keys($keys), $own) as $key) {
	$value = get_cfg_var($key);
	if ($value !== false) $values[is_array($value) ? $key . '[]' : $key] = array_values((array) $value);
	if (is_string($value)) $numbers[$key] = @ini_parse_quantity($value);
}
echo "\nanswer:", json_encode(['values' => (object) $values, 'numbers' => (object) $numbers,
	'extensions' => get_loaded_extensions(), 'path' => json_encode(get_cfg_var('/www'))]);
`

type phpAnswer struct {
	Values     map[string][]string
	Numbers    map[string]int64
	Extensions []string
	Path       string // the section [PATH=/www]
}

func (r *phpReader) readPart(ctx context.Context, text string) (reading, error) {
	return r.read(ctx, text)
}

func (r *phpReader) read(ctx context.Context, text string) (reading, error) {
	got := newReading()
	path, err := r.php.write(text)
	if err != nil {
		return got, err
	}
	out, err := r.php.run(ctx, "", "-n", "-c", path, "-d", "extension_dir="+r.extensions, "-r", phpReport)
	if err != nil {
		return got, err
	}
	var answer phpAnswer
	_, encoded, _ := strings.Cut(out, "\nanswer:")
	if err := json.Unmarshal([]byte(encoded), &answer); err != nil {
		return got, fmt.Errorf("reading the answer %q: %w", out, err)
	}
	for _, module := range phpModules {
		if slices.Contains(answer.Extensions, module) {
			answer.Values["extension"] = append(answer.Values["extension"], module)
		}
	}
	got.values["[PATH=/www]"] = answer.Path
	for name, values := range answer.Values {
		for i := range values {
			// To seatrial, the line endings inside a value count as LF.
			values[i] = strings.ReplaceAll(values[i], "\r\n", "\n")
		}
		p := named(phpParameters, name)
		got.stated[p.name], got.values[p.name] = values, strings.Join(values, "\n")
		// A schema judges the directory's own value too.
		if (p.kind == integer || p.kind == storage) && !strings.Contains(answer.Path, name) {
			got.numbers[name] = answer.Numbers[name]
		}
	}
	return got, nil
}

// phpExpression matches the words, constants and variables that PHP evaluates and seatrial leaves as text.
var phpExpression = regexp.MustCompile(`^(?:(?i:on|off|yes|no|true|false|none|null)|[ ~&|^()]*(?:(?:E|PHP)_[A-Z_]+[ ~&|^()]*)+|"?\$\{HOME\}/[a-z]"?)$`)

func (r *phpReader) compare(ctx context.Context, text string, got reading) error {
	for _, name := range slices.Sorted(maps.Keys(got.stated)) {
		values, err := r.match.values(text, name)
		if err != nil {
			return err
		}
		values, want := counted(named(phpParameters, name).kind, values), got.stated[name]
		if name == "extension" { // PHP shows only which modules it has loaded
			for i := range values {
				values[i] = strings.TrimSuffix(values[i], ".so")
			}
			values = slices.Compact(slices.Sorted(slices.Values(values)))
		}
		if len(values) == 1 && !slices.Equal(values, want) && phpExpression.MatchString(values[0]) {
			if values[0], err = r.evaluate(ctx, values[0]); err != nil {
				return err
			}
		}
		if !slices.Equal(values, want) {
			return differ(name, values, want)
		}
	}
	return nil
}

func (r *phpReader) evaluate(ctx context.Context, expression string) (string, error) {
	if value, ok := r.evaluated[expression]; ok {
		return value, nil
	}
	value, err := r.php.run(ctx, "x = "+expression, "-n", "-r", `echo parse_ini_string(stream_get_contents(STDIN))['x'];`)
	if err == nil {
		r.evaluated[expression] = value
	}
	return value, err
}
