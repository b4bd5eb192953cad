package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	// hostRoot is where a program finds the host's files as they are.
	hostRoot = "/.host"
	temp     = "/tmp"
)

// root is the plan of a program's files. They are the host's, but no mount point may be made among those.
// So each directory above one is made anew in memory, with links to what the host has in it.
type root struct {
	mounts, files map[string]string // by their path, with no link in it
	remade        map[string]bool
}

// enterRoot gives the calling thread, which has a mount namespace of its own, the files of a program.
func enterRoot(p Program) error {
	r := root{mounts: map[string]string{}, files: map[string]string{}, remade: map[string]bool{temp: true}}
	for target, source := range p.Mounts {
		// The temporary directory is the program's own anyway, and a volume there would hide its supervisor's files.
		if target = filepath.Join("/", target); target != temp {
			r.mounts[r.reserve(target)] = resolve(source)
		}
	}
	for target, text := range p.Files {
		r.files[r.reserve(target)] = text
	}
	if err := pivot(); err != nil {
		return fmt.Errorf("make a root directory: %w", err)
	}
	if err := r.remake("/"); err != nil {
		return err
	}
	// Without it, as in most containers, the program keeps the host's /proc, where only /proc/self is of use.
	_ = unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")

	errs := []error{os.MkdirAll(temp, 0o755)}
	for target, text := range r.files {
		errs = append(errs, os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, []byte(text), 0o644))
	}
	for _, target := range slices.Sorted(maps.Keys(r.mounts)) { // a directory comes before what is mounted in it
		errs = append(errs, bind(hostRoot+r.mounts[target], target))
	}
	return errors.Join(errs...)
}

// reserve returns a path with the links above it resolved, and notes that those directories are to be made anew.
func (r root) reserve(target string) string {
	target = filepath.Join(resolve(filepath.Dir(target)), filepath.Base(target))
	for dir := filepath.Dir(target); dir != "/"; dir = filepath.Dir(dir) {
		r.remade[dir] = true
	}
	return target
}

// resolve follows the links in as much of an absolute path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

// pivot makes an empty file system the root. It borrows the temporary directory as a mount point.
func pivot() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", temp, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
		return err
	}
	if err := os.Mkdir(temp+hostRoot, 0o755); err != nil {
		return err
	}
	return errors.Join(unix.PivotRoot(temp, temp+hostRoot), unix.Chdir("/"))
}

func (r root) remake(dir string) error {
	entries, _ := os.ReadDir(hostRoot + dir) // the program could not have listed it either
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		_, mounted := r.mounts[path]
		_, written := r.files[path]
		var err error
		switch {
		case mounted || written || path == hostRoot:
		case r.remade[path]:
			err = errors.Join(os.Mkdir(path, 0o755), r.remake(path))
		case entry.Type() == fs.ModeSymlink:
			if to, gone := os.Readlink(hostRoot + path); gone == nil {
				err = os.Symlink(to, path)
			}
		case dir == "/" && entry.IsDir():
			err = bind(hostRoot+path, path)
		default:
			err = os.Symlink(hostRoot+path, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bind mounts a file or a directory, and makes the mount point.
func bind(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else if _, absent := os.Stat(target); absent != nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, nil, 0o644))
	}
	if err == nil {
		err = unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
	}
	if err != nil {
		return fmt.Errorf("mount %s: %w", target, err)
	}
	return nil
}
