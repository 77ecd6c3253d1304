"""Writes keel's public declarations as headers for Doxygen, and fails if one has no comment.

    public_api.py INCLUDE_DIR OUTPUT_DIR

Doxygen cannot read the real headers as users see them. For example, it would either show a base
from keel::detail or leave out the members that come from it. docs/contributing.md states the rules.
"""

import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from declarations import Parser, outline

MAIN_HEADER = "keel/keel.hpp"
INTERNAL_NAMESPACE = re.compile(r"\b(detail|spelling)\b")
INTERNAL_NAME = re.compile(r"\bdetail::|\bkeel_")

# How internal names are shown in a signature. Any other becomes "unspecified".
SPELLINGS = {
    r",? ?class = (detail::)?per_module": "",
    r"detail::declaration<Self, Bases\.\.\.>::parent": "any_object",
    r"detail::keel_class\b": "object_or_facet",
    r"detail::element_visitor\b": "function_ref<void(const cursor&, const value&)>",
    r"detail::(const_like|function_ref|path_iterator|standard_path)\b": r"\1",
    r"\bbasic_signal<OtherResult, Others\.\.\.>": "signal<OtherResult(Others...)>",
}


def users_headers(include):
    """Maps each header to the one that a program includes to get it: keel.hpp if that will do."""
    found = {}
    for top in [MAIN_HEADER, *sorted(f"keel/{path.name}" for path in include.glob("keel/*.hpp"))]:
        waiting = [top]
        while waiting:
            if (name := waiting.pop()) not in found:
                found[name] = top
                source = (include / name).read_text(encoding="utf-8")
                waiting += re.findall(r"^#include <(keel/.*\.hpp)>", source, re.MULTILINE)
    return found


def is_shown(declaration, owner):
    """Whether it is part of the public API. `owner` is its class, or None."""
    name, text = declaration.name, declaration.text
    if declaration.access == "private" or declaration.kind == "other" or "keel_" in name:
        return False
    if owner:
        is_internal_constructor = name == owner.name and "detail::" in parameters(declaration)
        return not is_internal_constructor and not (name == "describe" and "friend " in text)
    is_deduction_guide = f") -> {name}<" in text
    is_member_definition = re.search(rf"::{re.escape(name)}\(", text.split("(")[0] + "(")
    return not is_deduction_guide and not is_member_definition


def parameters(function):
    found = re.search(rf"\b{function.name}\((~*)\)", outline(function.text))
    return function.text[found.start(1):found.end(1)] if found else ""


def identity(declaration):
    """What two declarations of the same thing have in common."""
    if declaration.kind in ("using", "enumerator"):
        return declaration.name
    return re.sub(r" = \{\}(?=[,)])", "", declaration.text)


def needs_comment(declaration, owner):
    """False for the members whose meaning C++, or a base class, already gives."""
    if re.search(r"= (default|delete);$|\boverride\b", declaration.text):
        return False
    if not owner or declaration.kind != "function":
        return True
    copies_or_moves = rf"(?:^| )(?:{owner.name}|operator=)\((const )?{owner.name}&{{0,2}}( \w+)?\)"
    return not (declaration.name.startswith("~") or re.search(copies_or_moves, declaration.text))


def bases_of(declaration):
    """Splits `class a : public b, public c {` into "class a" and its bases."""
    text, outer = declaration.text[:-1], outline(declaration.text)[:-1]
    if declaration.kind == "enum" or " : " not in outer:
        return text, []
    colon = outer.index(" : ")
    return text[:colon], [text[colon + 3:][found.start():found.end()].strip()
                          for found in re.finditer("[^,]+", outer[colon + 3:])]


def one_for_each_name(declaration):
    """Splits `int a, b;`, since Doxygen would give the comment only to `a`."""
    found = re.fullmatch(r"(.+?) (\w+(?:, \w+)+);", declaration.text)
    if not found:
        return [declaration]
    return [replace(declaration, text=f"{found[1]} {name};") for name in found[2].split(", ")]


def spelled(text):
    for pattern, spelling in SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    return text


def signature(text, is_inherited):
    """The text of a declaration, without internal names."""
    text = spelled(text)
    term = r"(\(~*\)|requires ?(\(~*\) )?\{~*\}|[\w:]+(<~*>)?)"
    clause = re.search(rf" requires ?{term}( (&&|\|\|) {term})*", outline(text))
    if clause and (is_inherited or INTERNAL_NAME.search(text, *clause.span())):
        text = text[:clause.start()] + text[clause.end():]
    value = re.search(r" = |(?<=\w)\{", outline(text))
    if value and "detail::" in text[value.start():]:
        text = text[:value.start()] + " = unspecified;"
    return re.sub(r"(keel::)?detail::\w+(<[^<>]*>)?", "unspecified", text)


def doxygen_comment(lines):
    """Escapes what Doxygen would take for HTML or for a command, and marks the examples."""
    def escaped(found):
        return found[0] if found[0].startswith("`") else "\\" + found[0]

    paragraphs = []
    for paragraph in "\n".join(lines).split("\n\n"):
        if paragraph.startswith("    "):
            code = re.sub(r"^    ", "", paragraph, flags=re.MULTILINE)
            paragraphs.append(f"\\code{{.cpp}}\n{code}\n\\endcode")
        else:
            paragraph = re.sub(r"\n(?! *- )", " ", paragraph)
            paragraph = re.sub(r"`([^`]*'[^`]*)`|`[^`]*`",  # In single ticks, ' ends a quotation.
                               lambda found: f"``{found[1]}``" if found[1] else found[0], paragraph)
            paragraphs.append(re.sub(r"``.*?``|`[^`]*`|[<>\\@#%&$]|::", escaped, paragraph))
    text = "\n\n".join(paragraphs)
    return [f"/// {line}" for line in ("\\brief " + text).split("\n")]


class Writer:
    def __init__(self, internal_bases):
        self.internal_bases = internal_bases
        self.uncommented = {}

    def inherited(self, bases):
        """The public members of the bases that are in detail::bases."""
        members = []
        for base in bases:
            name = re.search(r"(\w+)(<.*>)?$", base)
            if name and (found := self.internal_bases.get(name[1])):
                members += [replace(member, is_inherited=True) for member in found.members
                            if is_shown(member, found) and member.access == "public"]
                members += self.inherited(bases_of(found)[1])
        return members

    def block(self, declarations, owner=None):
        lines, above, seen = [], None, set()
        commented = {identity(each) for each in declarations if each.comment}
        for declaration in declarations:
            # A name may be declared before it is defined, or in both branches of an #if.
            is_repeat = identity(declaration) in (seen if declaration.comment else commented)
            if not is_shown(declaration, owner) or is_repeat:
                continue
            seen.add(identity(declaration))
            if not declaration.comment and needs_comment(declaration, owner):
                if above and above.name == declaration.name and above.comment:
                    declaration = replace(declaration, comment=above.comment)
                else:
                    self.uncommented[declaration.path, declaration.line, declaration.name] = True
            above = declaration
            if owner and owner.kind != "enum":
                lines.append(declaration.access + ":")
            for each in one_for_each_name(declaration):
                lines += doxygen_comment(each.comment) if each.comment else []
                lines += self.declaration(each)
        return lines

    def declaration(self, declaration):
        if declaration.kind == "enumerator":
            return [declaration.text + ","]
        if declaration.kind not in ("class", "struct", "union", "enum"):
            return [signature(declaration.text, declaration.is_inherited)]
        head, bases = bases_of(declaration)
        bases = [spelled(base) for base in bases]
        shown = ", ".join(base for base in bases if not INTERNAL_NAME.search(base))
        members = declaration.members + self.inherited(bases)
        return [signature(head, False) + (f" : {shown} {{" if shown else " {"),
                *self.block(members, declaration), "};"]


def read_headers(include):
    """The declarations of each header that opens a public namespace."""
    for path in sorted(include.rglob("*.hpp")):
        source = path.read_text(encoding="utf-8")
        namespaces = re.findall(r"^namespace .*", source, re.MULTILINE)
        if any("bases" in name or not INTERNAL_NAMESPACE.search(name) for name in namespaces):
            declarations = Parser(str(path), source).block()
            # `using detail::name;` in namespace keel makes that name public.
            exported = {each.text for each in declarations if each.scope == "keel"}
            for each in declarations:
                if f"using detail::{each.name};" in exported:
                    each.scope = "keel"
            yield path.relative_to(include).as_posix(), declarations


def main(include, output):
    headers = dict(read_headers(include))
    writer = Writer({declaration.name: declaration
                     for declarations in headers.values() for declaration in declarations
                     if declaration.scope.endswith("::bases") and declaration.members})
    included_by = users_headers(include)
    files = {}
    for name, declarations in headers.items():
        for scope in dict.fromkeys(declaration.scope for declaration in declarations):
            if scope.startswith("keel") and not INTERNAL_NAMESPACE.search(scope):
                lines = writer.block([each for each in declarations if each.scope == scope])
                if lines:
                    files.setdefault(included_by.get(name, name), ["/// \\file", ""]).extend(
                        [f"namespace {scope} {{", *lines, "}"])

    shutil.rmtree(output / "keel", ignore_errors=True)
    for name, lines in files.items():
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        (output / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    for path, line, name in writer.uncommented:
        print(f"{path}:{line}: error: keel: the public name '{name}' needs a /// comment",
              file=sys.stderr)
    return 1 if writer.uncommented else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
