package replay

import (
	"runtime"
	"runtime/debug"
	"strings"
)

// Platform is what a peer ran on.
type Platform struct {
	OS, Arch string // GOOS and GOARCH
	CPU      string // the instruction set that the build is for, such as GOAMD64=v3; it decides whether floats are fused
	Go       string // the compiler's version
	Instep   string // this module's version
}

// ThisPlatform describes the running program. What its build does not record is empty.
func ThisPlatform() Platform {
	const module = "github.com/instep-netcode/instep"
	p := Platform{OS: runtime.GOOS, Arch: runtime.GOARCH, Go: runtime.Version()}
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return p
	}
	for _, m := range append(build.Deps, &build.Main) {
		if m.Path == module {
			p.Instep = m.Version
		}
	}
	level := "GO" + strings.ToUpper(strings.TrimSuffix(p.Arch, "le"))
	for _, s := range build.Settings {
		if s.Key == level {
			p.CPU = s.Key + "=" + s.Value
		}
	}
	return p
}

func (p *Platform) fields() [5]*string { return [...]*string{&p.OS, &p.Arch, &p.CPU, &p.Go, &p.Instep} }
