package rtc

import (
	"errors"
	"syscall/js"
)

// try returns the JavaScript exception that f throws, if any.
func try(f func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = errorOf(thrown.Value)
		default:
			panic(thrown)
		}
	}()
	f()
	return nil
}

// await calls a method that returns a promise, and waits for its result.
func await(receiver js.Value, method string, args ...any) (result js.Value, err error) {
	settled := make(chan error, 1)
	resolve := js.FuncOf(func(_ js.Value, args []js.Value) any {
		result = args[0]
		settled <- nil
		return nil
	})
	defer resolve.Release()
	reject := js.FuncOf(func(_ js.Value, args []js.Value) any {
		settled <- errorOf(args[0])
		return nil
	})
	defer reject.Release()

	if err = try(func() { receiver.Call(method, args...).Call("then", resolve, reject) }); err == nil {
		err = <-settled
	}
	return result, err
}

func errorOf(exception js.Value) error {
	return errors.New(js.Global().Call("String", exception).String())
}
