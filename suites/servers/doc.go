// Package servers compares package configfile with the programs that read its files: MariaDB,
// PostgreSQL, Redis, Redis Sentinel and PHP. Run it with "make test-servers", which fetches them.
//
// A test makes seeded edits to stock and generated files. The server reads the base, the change by
// itself and the rendered result, and those three readings say whether the edit was right. So the
// tests know how people spell a line, but leave its meaning to the server.
package servers
