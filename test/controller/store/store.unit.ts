import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { migrate } from '../../../controller/store/migrate.ts';
import { writeSetting } from '../../../controller/store/settings.ts';
import { openStore } from '../../../controller/store/store.ts';
import { cleanUp } from '../../support/clean-up.ts';
import { scratchFolder } from '../../support/scratch.ts';

function open(make) {
  const opened = make(scratchFolder());
  cleanUp(() => opened.close());
  return opened;
}

describe('migrating', () => {
  const first = "CREATE TABLE notes (text TEXT) STRICT; INSERT INTO notes VALUES ('kept')";
  const second = "ALTER TABLE notes ADD COLUMN author TEXT DEFAULT 'owner'";
  const formatOne = () => {
    const db = open((folder) => new Database(join(folder, 'hallvi.db')));
    migrate(db, [first]);
    return db;
  };

  test('carries the rows on, and keeps a copy of the file as it was', () => {
    const db = formatOne();
    expect(readdirSync(join(db.name, '..'))).toEqual(['hallvi.db']);
    migrate(db, [first, second]);
    expect(db.prepare('SELECT * FROM notes').all()).toEqual([{ text: 'kept', author: 'owner' }]);
    expect(
      open(() => new Database(`${db.name}.format-1`))
        .prepare('SELECT * FROM notes')
        .all(),
    ).toEqual([{ text: 'kept' }]);
  });

  test('is all or nothing', () => {
    const db = formatOne();
    expect(() => migrate(db, [first, second, 'DROP TABLE missing'])).toThrow(
      /from format 1, and is unchanged: no such table/,
    );
    expect(db.prepare('SELECT * FROM notes').all()).toEqual([{ text: 'kept' }]);
    expect(db.pragma('user_version', { simple: true })).toBe(1);
  });
});

describe('the store', () => {
  test('is durable, and all its tables are strict', () => {
    const store = open(openStore);
    expect({ ...store.get('PRAGMA journal_mode'), ...store.get('PRAGMA synchronous') }).toEqual({
      journal_mode: 'wal',
      synchronous: 2,
    });
    expect(
      store.all("SELECT name FROM pragma_table_list WHERE type = 'table' AND NOT strict AND name NOT LIKE 'sqlite%'"),
    ).toEqual([]);
  });

  test('announces a change once, after its commit, and never one that was rolled back', () => {
    const store = open(openStore);
    const heard = [];
    store.subscribe((change) => heard.push(change));
    const fail = () => {
      writeSetting(store, 'deviceId', 'lost');
      throw new Error('no');
    };
    expect(() => store.write(fail)).toThrow('no');
    store.write(() => {
      writeSetting(store, 'deviceId', 'one');
      writeSetting(store, 'deviceId', 'two');
      expect(heard).toEqual([]);
    });
    expect(heard).toEqual([{ topic: 'settings' }]);
  });
});
