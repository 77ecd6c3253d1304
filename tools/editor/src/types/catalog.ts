import { InputError } from '../json/input-error';
import {
  asNumber,
  asObject,
  asString,
  elements,
  members,
  type Group,
  type Json,
} from '../json/tree';
import { once, readType, typeText, type Field, type NamedTypes, type Type } from './type';

export interface Parameter {
  type: Type;
  isByReference: boolean;
}

/** A signal or a slot. */
export interface Member {
  name: string;
  parameters: Parameter[];
  comment?: string | undefined;
}

export interface ClassInfo {
  name: string;
  comment: string | undefined;
  bases: string[];
  isFacet: boolean;
  canCreate: boolean;
  /** Those that are saved. */
  fields: Field[];
  signals: Member[];
  slots: Member[];
}

export interface Catalog {
  classes: ReadonlyMap<string, ClassInfo>;
  /** The program's own conversions, each as a `conversionKey`. */
  conversions: ReadonlySet<string>;
}

export const NO_CATALOG: Catalog = { classes: new Map(), conversions: new Set() };

/** Reads what `catalog_to_json` writes. */
export function readCatalog(root: Group): Catalog {
  if (!asObject(root.get('classes'))) {
    throw new InputError('a catalog needs "classes", as an object', root.line);
  }
  const named = new Map<string, Type>();
  for (const { key: name, value } of members(root.get('types'))) {
    const enumerators = asObject(value)?.get('enumerators');
    named.set(
      name,
      enumerators === undefined
        ? { kind: 'struct', name, fields: once(() => readFields(asObject(value), named)) }
        : { kind: 'enum', name, enumerators: namedObjects(enumerators).map(([each]) => each) },
    );
  }
  const classes = members(root.get('classes')).map(({ key, value }) =>
    readClass(key, value, named),
  );
  const conversions = elements(root.get('conversions')).map((pair) =>
    conversionKey(readType(elements(pair)[0], named), readType(elements(pair)[1], named)),
  );
  return {
    classes: new Map(classes.map((each) => [each.name, each])),
    conversions: new Set(conversions),
  };
}

export function conversionKey(from: Type, to: Type): string {
  return `${typeText(from)}\n${typeText(to)}`;
}

/** Whether an object of the class `name` is a `base`. */
export function isA(catalog: Catalog, name: string, base: string): boolean {
  const lineage = new Set([name]);
  for (const each of lineage) {
    catalog.classes.get(each)?.bases.forEach((parent) => lineage.add(parent));
  }
  return lineage.has(base) || base === 'any_object';
}

export function signatureText({ name, parameters }: Member): string {
  const texts = parameters.map((each) => typeText(each.type) + (each.isByReference ? '&' : ''));
  return `${name}(${texts.join(', ')})`;
}

function readClass(name: string, description: Json, named: NamedTypes): ClassInfo {
  const whole = asObject(description);
  return {
    name,
    comment: asString(whole?.get('comment')),
    bases: elements(whole?.get('bases')).flatMap((base) => asString(base) ?? []),
    isFacet: whole?.get('is_facet') === true,
    canCreate: whole?.get('can_create') === true,
    fields: readFields(whole, named),
    signals: readMembers(whole?.get('signals'), named),
    slots: readMembers(whole?.get('slots'), named),
  };
}

function readFields(owner: Group | undefined, named: NamedTypes): Field[] {
  return namedObjects(owner?.get('fields'))
    .filter(([, field]) => field.get('is_transient') !== true)
    .map(([name, field]) => {
      const ends = elements(field.get('range')).map(
        (end) => asNumber(end) ?? Number(asString(end)),
      );
      const [lowest, highest] = ends;
      return {
        name,
        type: readType(field.get('type'), named),
        default: field.get('default'),
        range: lowest === undefined || highest === undefined ? undefined : [lowest, highest],
        comment: asString(field.get('comment')),
        isReadOnly: field.get('is_read_only') === true,
      };
    });
}

function readMembers(list: Json | undefined, named: NamedTypes): Member[] {
  return namedObjects(list).map(([name, member]) => {
    const references = elements(member.get('by_reference')).map(asNumber);
    const parameters = elements(member.get('parameters')).map((type, index) => ({
      type: readType(type, named),
      isByReference: references.includes(index),
    }));
    return { name, parameters, comment: asString(member.get('comment')) };
  });
}

function namedObjects(list: Json | undefined): [string, Group][] {
  return elements(list).map((each) => {
    const whole = asObject(each);
    const name = asString(whole?.get('name'));
    if (whole && name !== undefined) return [name, whole];
    throw new InputError('a member of the catalog has no "name"', whole?.line);
  });
}
