package store

import (
	"context"
	"database/sql"
	"errors"
)

// checksummed selects, for each table of documents, a name, a checksum and a body.
var checksummed = []struct{ table, columns string }{
	{"receipts", `'the receipt ' || digest, checksum, body`},
	{"manifests", `'the manifest ' || ref, checksum, body`},
	{"stored_values", `'the value ' || digest, digest AS checksum, body`},
	{"blobs", `'the file ' || digest, digest AS checksum, body`},
	{"slots", `'the slot ' || json_quote(name) || iif(key = '', '', ' under the key ' || json_quote(key)), checksum, body`},
	{"journal", `'entry ' || entry || ' in the journal of the run ' || run, checksum, body`},
	{"run_times", `'the record of times of the run ' || run, checksum, body`},
	{"decisions", `'the decision on ' || effect || ' in the run ' || run, checksum, body`},
	{"tabs", `'the tab ' || id, checksum, body`},
	{"tab_parts", `'the part ' || key || ' of the tab ' || tab, checksum, body`},
	{"studies", `'the report of ' || id, checksum, body`},
	{"effect_cache", `'the cached answer ' || key, checksum, body`},
}

const (
	unsoundPages = `SELECT 'SQLite reports: ' || replace(integrity_check, char(10), ' ') FROM pragma_integrity_check WHERE integrity_check != 'ok'`
	// This reads two indexes side by side. NOT IN would look up each run's at a random place.
	lostReceipts = `SELECT digest FROM runs EXCEPT SELECT digest FROM receipts ORDER BY digest`
	// A run's receipt and manifests are written when it first ends or waits. An event has its manifests in its receipt alone.
	missingParts = `
		SELECT 'the run ' || id || ' lacks its receipt ' || digest FROM runs
			WHERE outcome != '` + string(Running) + `' AND digest IN (` + lostReceipts + `)
		UNION ALL SELECT 'the run ' || id || ' lacks its manifest ' || manifest FROM runs
			WHERE outcome != '` + string(Running) + `' AND source = '' AND manifest NOT IN (SELECT ref FROM manifests)
		UNION ALL SELECT 'the run ' || id || ' lacks its journal' FROM runs
			WHERE outcome = '` + string(Running) + `' AND id NOT IN (` + resumable + `)`
	// A normal form names each child by digest, as a cell's manifest or among its modules.
	missingChildren = `
		WITH cells AS (
			SELECT ref, value AS cell FROM manifests, json_each(iif(json_valid(CAST(body AS TEXT)), CAST(body AS TEXT), '{}'), '$.cells')
			WHERE ref LIKE '` + digestScheme + `%' AND type = 'object'
		), children AS (
			SELECT ref, cell ->> 'manifest' AS child FROM cells
			UNION SELECT ref, value FROM cells, json_each(cell, '$.modules')
		)
		SELECT 'the manifest ' || ref || ' lacks its child ' || child FROM children
			WHERE child NOT NULL AND child NOT IN (SELECT ref FROM manifests)`
)

// Check reads all of the store in a folder, and describes each piece of damage.
// It mends nothing. An error means that it could not look.
func Check(ctx context.Context, dir string) ([]string, error) {
	s, err := Open(dir)
	if errors.Is(err, errDamaged) {
		return []string{err.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	defer s.Close()

	var damage []string
	look := func(where, query string, scan func(*sql.Rows) (finding string, err error)) error {
		err := s.each(ctx, func(rows *sql.Rows) error {
			finding, err := scan(rows)
			if finding != "" {
				damage = append(damage, finding)
			}
			return err
		}, query)
		if errors.Is(err, errDamaged) {
			damage = append(damage, where+" cannot be read to the end")
			return nil
		}
		return err
	}
	err = errors.Join(look("the database", unsoundPages, scanText), look("the table runs", missingParts, scanText))
	for _, documents := range checksummed {
		err = errors.Join(err, look("the table "+documents.table, `SELECT `+documents.columns+` FROM `+documents.table+` WHERE checksum NOT NULL`, scanDocument))
	}
	return damage, errors.Join(err, look("the tree of manifests", missingChildren, scanText))
}

func scanDocument(rows *sql.Rows) (finding string, err error) {
	var name string
	var found record
	if err := rows.Scan(&name, &found.checksum, &found.body); err != nil || found.intact() {
		return "", err
	}
	return name + " does not match its checksum", nil
}
