package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCommittedTablesAreWhatTheGeneratorWrites(t *testing.T) {
	want, err := source()
	require.NoError(t, err)
	got, err := os.ReadFile("../../tables.go")
	require.NoError(t, err)
	require.Equal(t, string(want), strings.ReplaceAll(string(got), "\r\n", "\n"), "run go generate ./fixed")
}
