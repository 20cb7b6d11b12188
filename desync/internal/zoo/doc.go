// Package zoo proves what each tool catches. Its tests run them all on the games
// in testdata/games, each of which has one bug and a corrected twin. The games lie
// under testdata so that "instep vet ./..." and linters pass them by.
package zoo
