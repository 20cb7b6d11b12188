package nums

import . "github.com/instep-netcode/instep/fixed"

var dot Num = 2 // want `write 2 \* One`
