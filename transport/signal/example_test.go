//go:build !js

package signal_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/instep-netcode/instep/transport/signal"
)

func Example() {
	rooms := signal.NewServer(signal.ServerConfig{})
	defer rooms.Close()
	web := httptest.NewServer(rooms)
	defer web.Close()

	ctx := context.Background()
	join := func() *signal.Client {
		client, err := signal.Dial(ctx, web.URL+"/rooms/friday", signal.Config{Password: "swordfish"})
		if err != nil {
			log.Fatal(err)
		}
		return client
	}
	first, second := join(), join()
	defer first.Close()

	if err := second.Send(first.Self(), []byte("an offer")); err != nil {
		log.Fatal(err)
	}
	second.Close()

	for range 3 {
		event, err := first.Receive(ctx)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v %q\n", event.Kind, event.Data)
	}
	// Output:
	// arrived ""
	// message "an offer"
	// left ""
}
