//go:build !js

// Arcade builds the example games to WebAssembly, and serves them together with the
// signalling that lets their players find each other:
//
//	go run ./examples/arcade
//
// It listens on loopback and contacts nobody. Run it with -help to change that.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/instep-netcode/instep/examples/internal/beside"
	"github.com/instep-netcode/instep/examples/internal/iceflag"
	"github.com/instep-netcode/instep/transport/rtc"
)

const usualAddress = "127.0.0.1:7810"

func main() {
	var ice []rtc.ICEServer
	address := flag.String("listen", "", "the `address` to serve at, such as :7810 to let other machines in (default "+usualAddress+", or a free port)")
	iceflag.Var(flag.CommandLine, &ice)
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "arcade: %q is not a flag; run with -help to see them\n", flag.Arg(0))
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *address, ice, os.Stdout)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "arcade:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, address string, ice []rtc.ICEServer, out io.Writer) error {
	listener, err := listen(address)
	if err != nil {
		return fmt.Errorf("%w; give -listen another address, such as 127.0.0.1:7811", err)
	}
	defer listener.Close()

	fmt.Fprintln(out, "Building the games to WebAssembly. The first time takes a minute.")
	programs, err := build(ctx, games, out)
	if err != nil {
		return err
	}
	sequencers, err := beside.Sequencers(listener)
	if err != nil {
		return err
	}
	defer sequencers.Close()
	site := newSite(games, programs, ice, sequencers)
	defer site.Close()
	server := &http.Server{Handler: site, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { server.Close() })()

	fmt.Fprintln(out)
	for _, link := range links(listener.Addr().(*net.TCPAddr)) {
		fmt.Fprintln(out, "Play at", link)
	}
	fmt.Fprintln(out, "Ctrl-C stops the server.")
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func listen(address string) (net.Listener, error) {
	if address != "" {
		return net.Listen("tcp", address)
	}
	if listener, err := net.Listen("tcp", usualAddress); err == nil {
		return listener, nil
	}
	return net.Listen("tcp", "127.0.0.1:0")
}

// links returns the URLs at which a listener can be reached.
func links(bound *net.TCPAddr) []string {
	link := func(ip net.IP) string {
		return "http://" + net.JoinHostPort(ip.String(), strconv.Itoa(bound.Port)) + "/"
	}
	if !bound.IP.IsUnspecified() {
		return []string{link(bound.IP)}
	}
	var found []string
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if a, ok := address.(*net.IPNet); ok && a.IP.To4() != nil && a.IP.IsGlobalUnicast() {
			found = append(found, link(a.IP))
		}
	}
	if len(found) == 0 {
		return []string{link(net.IPv4(127, 0, 0, 1))}
	}
	return found
}
