package store

import (
	"github.com/morphogen-go/morphogen/organism/value"
	"github.com/morphogen-go/morphogen/scheduler"
)

// keptBodies selects each document that stays in any case.
const keptBodies = `
	SELECT body FROM receipts WHERE NOT ` + runless + `
	UNION ALL SELECT launch FROM runs WHERE launch NOT NULL AND id IN (` + resumable + `)
	UNION ALL SELECT body FROM journal
	UNION ALL SELECT body FROM decisions
	UNION ALL SELECT body FROM effect_cache
	UNION ALL SELECT key FROM slots
	UNION ALL SELECT body FROM slots
	UNION ALL SELECT body FROM tab_parts
	UNION ALL SELECT body FROM stored_values WHERE digest NOT IN (SELECT ref FROM unneeded)
	UNION ALL SELECT body FROM manifests WHERE ref NOT IN (SELECT ref FROM unneeded)`

// spellings selects the keys under which the reference ?1 may be stored.
const spellings = `SELECT ?1 UNION ALL SELECT digest FROM stored_values WHERE legacy_ref = ?1`

// findUnneeded fills the temporary table unneeded with the manifests, values and
// files that a receipt without a run mentions, and that nothing kept leads to.
// Anything else is someone's own, and no candidate unless it is among the given files.
// The sets are tables, so that they can outgrow memory.
func (q *sequence) findUnneeded(files []string) {
	q.exec(`CREATE TEMP TABLE unneeded (ref TEXT PRIMARY KEY, receipt TEXT NOT NULL)`)
	q.each(`SELECT digest FROM receipts WHERE `+runless, q.suspectMentioned)
	for _, file := range files {
		q.exec(`INSERT OR IGNORE INTO unneeded SELECT digest, '' FROM blobs WHERE digest = ?`, file)
	}
	if q.number(`SELECT count(*) FROM unneeded`) == 0 {
		return
	}

	q.exec(`CREATE TEMP TABLE spared (seq INTEGER PRIMARY KEY, ref TEXT UNIQUE)`)
	// A journal names a spawned manifest as it arrived, not as it is stored.
	q.exec(`INSERT INTO spared (ref) SELECT ref FROM unneeded JOIN manifests USING (ref)
		WHERE EXISTS (SELECT 1 FROM journal WHERE entry > 0 AND instr(body, CAST('"kind":"spawn"' AS BLOB)))`)
	q.each(keptBodies, q.spareMentioned)
	for next := int64(1); next <= q.number(`SELECT coalesce(max(seq), 0) FROM spared`); next++ {
		q.each(`SELECT body FROM spared JOIN stored_values ON digest = ref WHERE seq = ?1
			UNION ALL SELECT body FROM spared JOIN manifests USING (ref) WHERE seq = ?1`, q.spareMentioned, next)
	}
	q.exec(`DELETE FROM unneeded WHERE ref IN (SELECT ref FROM spared); DROP TABLE spared`)
}

func (q *sequence) suspectMentioned(receipt string) {
	q.each(`SELECT body FROM receipts WHERE digest = ?`, func(body string) {
		for ref := range value.Mentions(body) {
			q.exec(`INSERT OR IGNORE INTO unneeded
				SELECT digest, ?2 FROM stored_values WHERE digest = ?1 OR legacy_ref = ?1
				UNION ALL SELECT ref, ?2 FROM manifests WHERE ref = ?1
				UNION ALL SELECT digest, ?2 FROM blobs WHERE digest = ?1`, ref, receipt)
		}
	}, receipt)
}

func (q *sequence) spareMentioned(body string) {
	for ref := range value.Mentions(body) {
		q.exec(`INSERT OR IGNORE INTO spared (ref) SELECT ref FROM unneeded WHERE ref IN (`+spellings+`)`, ref)
	}
}

// staleMarks returns the blobs of [scheduler.MarkPrefix], if no call can be in doubt.
func (q *sequence) staleMarks() (digests []string) {
	q.each(`SELECT digest FROM blobs WHERE length(body) < 512 AND instr(body, CAST(? AS BLOB)) = 1
		AND NOT EXISTS (SELECT 1 FROM journal WHERE entry > 0 AND instr(body, CAST('"sent":true' AS BLOB)))`,
		func(digest string) { digests = append(digests, digest) }, scheduler.MarkPrefix)
	return digests
}
