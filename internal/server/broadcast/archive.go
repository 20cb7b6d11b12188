//go:build !js

package broadcast

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"strconv"
)

// archive lays records and pieces out in a Store.
type archive struct{ store Store }

// heldPiece is an encoded piece, and when it goes out.
type heldPiece struct {
	release instant
	encoded []byte // nil if there is no such piece
}

// recordKey keeps dots, spaces and wildcards in a name from meaning anything to a Store.
func recordKey(name string) string {
	return "name." + base64.RawURLEncoding.EncodeToString([]byte(name))
}

func pieceKey(stream string, number int64) string {
	return "piece." + stream + "." + strconv.FormatInt(number, 10)
}

func (a archive) record(ctx context.Context, name string) (r record, revision uint64, err error) {
	value, revision, err := a.store.Get(ctx, recordKey(name))
	if err == nil && revision != 0 {
		err = json.Unmarshal(value, &r)
	}
	return r, revision, err
}

// update changes a record atomically. It may call change several times.
func (a archive) update(ctx context.Context, name string, change func(*record) error) error {
	for ctx.Err() == nil {
		r, revision, err := a.record(ctx, name)
		if err != nil {
			return err
		}
		if err := change(&r); err != nil {
			return err
		}
		value, err := json.Marshal(r)
		if err != nil {
			return err
		}
		if err := a.store.Put(ctx, recordKey(name), value, revision); !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return ctx.Err()
}

func (a archive) piece(ctx context.Context, stream string, number int64) (heldPiece, error) {
	value, _, err := a.store.Get(ctx, pieceKey(stream, number))
	if err != nil || len(value) < 8 {
		return heldPiece{}, err
	}
	return heldPiece{instant(binary.LittleEndian.Uint64(value)), value[8:]}, nil
}

// keep stores a piece unless its number is taken, and returns the one that has the number.
func (a archive) keep(ctx context.Context, stream string, number int64, p heldPiece) (heldPiece, error) {
	value := append(binary.LittleEndian.AppendUint64(nil, uint64(p.release)), p.encoded...)
	err := a.store.Put(ctx, pieceKey(stream, number), value, 0)
	if errors.Is(err, ErrConflict) {
		return a.piece(ctx, stream, number)
	}
	return p, err
}
