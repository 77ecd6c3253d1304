import { describe, expect, test } from 'vitest';
import { SIZE_LIMIT, readText } from '../../src/json/decode';
import { DEPTH_LIMIT, parse } from '../../src/json/parse';
import { print } from '../../src/json/print';
import { Group, Numeral, array, asObject, object } from '../../src/json/tree';
import { fixture, required } from './support';

const ONE = new Numeral('1');

function edited(text: string, change: (root: Group) => Group): string {
  const source = parse(text);
  return print({
    ...source,
    root: change(required(source.root instanceof Group ? source.root : undefined)),
  });
}

describe('printing what was parsed', () => {
  const doors = fixture('doors.json');
  test.each([
    ['comments and long numbers', doors],
    ['a byte order mark and CRLF', `\uFEFF${doors.replaceAll('\n', '\r\n')}`],
    ['tabs and no last newline', doors.replaceAll('  ', '\t').trimEnd()],
    [
      'odd spacing',
      '{ /*a*/ "a" /*b*/ : /*c*/ 1 /*d*/ , // e\n\n /*f\n*/ "b":[ ] ,"c":2\n // g\n}',
    ],
    ['a comma after the last item', '{"a": [1, 2 ,], // two\n "b": {},\n}'],
    ['commas that lead their lines', '[ 1\n, 2 // two\n, 3\n]'],
    ['only a comment inside', '{ // nothing\n}'],
  ])('keeps %s', (_, text) => {
    expect(print(parse(text))).toBe(text);
  });
});

describe('an edit', () => {
  test.each<[string, string, (root: Group) => Group, string]>([
    [
      'replaces a value',
      '{"a": 2.50, /* x */ "b": 3}',
      (root) => root.set('b', ONE),
      '{"a": 2.50, /* x */ "b": 1}',
    ],
    [
      'puts its comma before a comment',
      '{\r\n\t"a": 2 // x\r\n}',
      (root) => root.set('b', ONE),
      '{\r\n\t"a": 2, // x\r\n\t"b": 1\r\n}',
    ],
    [
      'adds nothing inside a comment',
      '[2, 3 // x\n]',
      (root) => root.insert([ONE]),
      '[2, 3, // x\n 1\n]',
    ],
    [
      'removes the first of a line',
      '{"a": 1, "b": 2}',
      (root) => root.set('a', undefined),
      '{"b": 2}',
    ],
    [
      'adds before the first of a line',
      '{"b": 2}',
      (root) => root.set('a', ONE, 'sorted'),
      '{"a": 1, "b": 2}',
    ],
    [
      'removes the last, and its comma',
      '{\n  "a": 1, // x\n  "b": 2 // y\n}',
      (root) => root.set('b', undefined),
      '{\n  "a": 1 // x\n}',
    ],
    ['empties a group', '[\n  1\n]', (root) => root.setAt(0, undefined), '[]'],
    [
      'moves comments with a renamed key',
      '{\n  "a": 1, // x\n  "b": 2\n}',
      (root) => root.rename('a', 'c'),
      '{\n  "b": 2,\n  "c": 1 // x\n}',
    ],
    [
      'lays out new groups as the file does',
      '{\r\n\t"a": {}\r\n}',
      (root) =>
        root.set(
          'a',
          required(asObject(root.get('a'))).set('b', array([object([['c', ONE]], 'one line')])),
        ),
      '{\r\n\t"a": {\r\n\t\t"b": [\r\n\t\t\t{"c": 1}\r\n\t\t]\r\n\t}\r\n}',
    ],
  ])('%s', (_, before, change, after) => {
    expect(edited(before, change)).toBe(after);
  });

  test('treats __proto__ as any other key', () => {
    const change = (root: Group) =>
      root.set('constructor', root.get('__proto__')).set('toString', root.get('valueOf'));
    expect(edited('{"__proto__": 1}', change)).toBe('{"__proto__": 1, "constructor": 1}');
  });
});

describe('bad text', () => {
  test.each([
    ['{\n"a": 1\n"b": 2}', 'line 3: this is not JSON: comma expected at "b"'],
    ['{\n"a": 1,\n"a": 2}', 'line 3: the key "a" is already on line 2'],
    ['{\n<<<<<<< HEAD\n"a": 1}', 'line 2: the file has a merge conflict marker'],
    ['{"a": [1', 'line 1: this is not JSON: close bracket expected at the end'],
    ['{\0"\0a\0"\0', 'UTF-16'],
    [' \n', 'there is nothing in it'],
    ['['.repeat(100_000), `nest more than ${DEPTH_LIMIT} deep`],
  ])('number %# is refused with its cause', (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });

  test('is refused if it is not UTF-8, or too large', async () => {
    const read = (bytes: Buffer) => readText(new Blob([new Uint8Array(bytes)]));
    await expect(read(Buffer.from('\uFEFF{}', 'utf16le'))).rejects.toThrow(
      'line 1: this is not UTF-8',
    );
    await expect(read(Buffer.from('{\n"é": 1}', 'latin1'))).rejects.toThrow(
      'line 2: this is not UTF-8',
    );
    await expect(read(Buffer.alloc(SIZE_LIMIT + 1))).rejects.toThrow('limit of 32 MiB');
  });
});
