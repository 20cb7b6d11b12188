package nums

import (
	"fmt"
)

func grouped(s Ship) {
	fmt.Println(s.X+1, s.Y+1) // want `bare 1` `bare 1`
}
