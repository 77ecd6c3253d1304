import { asNumber, asObject, asString, elements, type Json } from '../json/tree';

export interface Field {
  name: string;
  type: Type;
  default?: Json | undefined;
  range?: readonly [number, number] | undefined;
  comment?: string | undefined;
  isReadOnly?: boolean;
}

export interface Alternative {
  /** The key in a file: a repeated label is followed by `#2`. */
  label: string;
  type: Type;
}

export type Type =
  | { kind: 'bool' | 'value' | 'compound' }
  // A wide one may also be an array of code units.
  | { kind: 'string'; isWide?: boolean }
  | { kind: 'integer' | 'real'; name: string }
  | { kind: 'opaque'; name: string }
  | { kind: 'ref' | 'weak'; target: string | undefined }
  | { kind: 'asset'; target: string | undefined }
  | { kind: 'list' | 'shared_array'; element: Type }
  | { kind: 'optional'; element: Type }
  | { kind: 'array'; element: Type; length: number }
  | { kind: 'map'; key: Type; element: Type }
  | { kind: 'tuple'; parts: Type[] }
  | { kind: 'variant'; alternatives: Alternative[] }
  | { kind: 'enum'; name: string; enumerators: string[] }
  // A struct may contain itself, so its fields are found on demand.
  | { kind: 'struct'; name: string; fields: () => Field[] };

export type TypeOf<Kind extends Type['kind']> = Type & { kind: Kind };

/** The structs and enums of a catalog or of a schema. */
export type NamedTypes = ReadonlyMap<string, Type>;

export const UNKNOWN: Type = { kind: 'opaque', name: 'unknown' };

/** Reads a type as a catalog or a schema spells it. One that it cannot read is opaque. */
export function readType(spelling: Json | undefined, named: NamedTypes): Type {
  if (typeof spelling === 'string') return typeNamed(spelling, named);
  const whole = asObject(spelling);
  const entry = whole?.entries.find(({ key }) => key !== 'length');
  if (!entry) return UNKNOWN;
  const { key: kind, value: inside } = entry;
  const read = (part: Json | undefined) => readType(part, named);
  switch (kind) {
    case 'ref':
    case 'weak':
    case 'asset':
      return { kind, target: asString(inside) };
    case 'list':
    case 'shared_array':
    case 'optional':
      return { kind, element: read(inside) };
    case 'array':
      return { kind, element: read(inside), length: asNumber(whole?.get('length')) ?? 0 };
    case 'map':
      return { kind, key: read(elements(inside)[0]), element: read(elements(inside)[1]) };
    case 'tuple':
      return { kind, parts: elements(inside).map(read) };
    case 'variant':
      return { kind, alternatives: readAlternatives(inside, named) };
    default:
      return { kind: 'opaque', name: asString(inside) ?? kind };
  }
}

function typeNamed(name: string, named: NamedTypes): Type {
  if (/^[iu](8|16|32|64)$/.test(name)) return { kind: 'integer', name };
  if (name === 'f32' || name === 'f64') return { kind: 'real', name };
  if (name === 'ref' || name === 'weak' || name === 'asset')
    return { kind: name, target: undefined };
  if (name === 'bool' || name === 'string') return { kind: name };
  if (name === 'u16string' || name === 'u32string') return { kind: 'string', isWide: true };
  if (named.has(name)) return named.get(name) ?? UNKNOWN;
  return name === 'value' || name === 'compound' ? { kind: name } : { kind: 'opaque', name };
}

function readAlternatives(pairs: Json, named: NamedTypes): Alternative[] {
  const uses = new Map<string, number>();
  return elements(pairs).map((pair) => {
    const [first, type] = elements(pair);
    const label = asString(first) ?? '';
    const use = (uses.get(label) ?? 0) + 1;
    uses.set(label, use);
    return { label: use === 1 ? label : `${label}#${use}`, type: readType(type, named) };
  });
}

/** The type for people. Two types of one catalog are the same if this is. */
export function typeText(type: Type): string {
  switch (type.kind) {
    case 'ref':
    case 'weak':
    case 'asset':
      return type.target === undefined ? type.kind : `${type.kind}<${type.target}>`;
    case 'array':
      return `array<${typeText(type.element)}, ${type.length}>`;
    case 'struct':
      return type.name;
    default: {
      const parts = partsOf(type).map(typeText).join(', ');
      return 'name' in type ? type.name : type.kind + (parts && `<${parts}>`);
    }
  }
}

/** The types directly inside one. */
export function partsOf(type: Type): Type[] {
  switch (type.kind) {
    case 'map':
      return [type.key, type.element];
    case 'tuple':
      return type.parts;
    case 'variant':
      return type.alternatives.map((each) => each.type);
    case 'struct':
      return type.fields().map((field) => field.type);
    default:
      return 'element' in type ? [type.element] : [];
  }
}

/** The type of an element of a list, an array or a tuple, or of a struct's field by position. */
export function partAt(type: Type, index: number): Type {
  return 'element' in type ? type.element : (partsOf(type)[index] ?? UNKNOWN);
}

export function isHandle(type: Type): type is TypeOf<'ref' | 'weak'> {
  return type.kind === 'ref' || type.kind === 'weak';
}

/** A field's key in a file. One that begins with `$` gets another, unlike keel's own keys. */
export function keyOfField(name: string): string {
  return name.startsWith('$') ? `$${name}` : name;
}

export function fieldOfKey(key: string): string {
  return key.startsWith('$$') ? key.slice(1) : key;
}

export function once<T>(compute: () => T): () => T {
  let known: { value: T } | undefined;
  return () => (known ??= { value: compute() }).value;
}
