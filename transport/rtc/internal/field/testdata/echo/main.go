// Echo joins a room, and returns every packet to its sender until it is killed. The
// tests build it within the first release, so it uses nothing newer.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/instep-netcode/instep/transport/rtc"
)

func main() {
	conn, err := rtc.Join(context.Background(), os.Args[1], rtc.Config{ConnectTimeout: time.Minute})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(`{"Joined":true}`)
	for range time.Tick(10 * time.Millisecond) {
		for packet, ok := conn.Receive(); ok; packet, ok = conn.Receive() {
			_ = conn.Send(packet.From, packet.Data)
		}
	}
}
