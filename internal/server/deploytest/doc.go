// Package deploytest has only tests. They follow docs/deploy.md word for word, on
// machines made of namespaces, with the commands and files that the page gives.
package deploytest
