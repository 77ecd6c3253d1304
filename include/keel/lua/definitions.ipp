#pragma once

#include <keel/lua/definitions.hpp>

#include <keel/catalog/member_info.hpp>
#include <keel/inspect/type_details.hpp>
#include <keel/io/channels.hpp>
#include <keel/lua/annotations.hpp>

#include <cstddef>
#include <set>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::lua {

namespace detail {

/// What every definitions file has.
inline constexpr std::string_view common_definitions = R"(---@meta
-- keel::lua::write_definitions made this file from the program's classes.

---@class keel.object

---@class keel.connection
---@field connected fun(self: keel.connection): boolean
---@field disconnect fun(self: keel.connection): keel.connection
---@field block fun(self: keel.connection): keel.connection
---@field unblock fun(self: keel.connection): keel.connection
--- Disconnects just before the next call.
---@field once fun(self: keel.connection): keel.connection

---@class keel.library
--- Whether it is an object of this class, or of one derived from it.
---@field is fun(anything: any, class: keel.class_name): boolean
--- The name of an object's class, or the type of a struct or a container.
---@field type fun(anything: any): string|nil
--- Calls a slot by its name.
---@field call fun(object: keel.object, name: string, ...: any): any
--- Inserts an element, or else a default one, as one edit, and returns it.
---@field insert fun(list: table, index: integer, element?: any): any
--- Removes an element as one edit.
---@field remove fun(list: table, index: integer)
--- Gives the variant at holder[key] another alternative, and returns that.
---@field choose fun(holder: any, key: any, label: string): any
--- Whether holder[key] has all of these flags.
---@field has_flag fun(holder: any, key: any, flags: string|string[]): boolean
--- The object of the link holder[key], or of a class at an address; or nil and the reason.
---@field lock fun(holder_or_address: any, key_or_class: any): any, string|nil
local library = {}

--- A plain table with the contents of a struct or a container.
---@generic T
---@param reference T
---@return T
function library.copy(reference) end
)";

/// Does the work of `definitions`.
class definition_writer {
public:
    explicit definition_writer(const catalog& types) : types_(types) {}

    inline std::string write(const options& settings);

private:
    inline void add_class(const class_info& info);
    inline void add_signal(const std::string& name, const member_info& signal);
    inline void add_named_type(const data_type& type, const std::string& name);
    inline std::string member_lines(const member_info& member, const std::string& owner);
    inline std::string parameters_of(const member_info& port);

    /// The annotation of a type. A handle is taken to be set, unless it `may_be_nil`.
    inline std::string spell(const data_type& type, bool may_be_nil = false);
    inline std::string spell_container(const type_details& details);
    inline std::string spell_class(const type_info& type) const;

    /// A name that no other type has. Two namespaces may each have a `Vec3`.
    inline std::string unique_name(std::string_view wanted);

    const catalog& types_;
    std::string text_{common_definitions};
    std::set<std::string> taken_{"any",
                                 "boolean",
                                 "false",
                                 "file",
                                 "fun",
                                 "function",
                                 "integer",
                                 "nil",
                                 "number",
                                 "self",
                                 "string",
                                 "table",
                                 "thread",
                                 "true",
                                 "void",
                                 "unknown",
                                 "userdata",
                                 "async",
                                 "lightuserdata",
                                 "keel.object",
                                 "keel.connection",
                                 "keel.library",
                                 "keel.class_name"};
    std::unordered_map<const class_info*, std::string> class_names_;
    /// The structs and enums that have been met.
    std::vector<std::pair<data_type, std::string>> named_types_;
    /// The types that are being spelt. With a codec, one may contain itself.
    std::vector<data_type> open_types_;
};

std::string definition_writer::unique_name(std::string_view wanted) {
    const std::string stem = type_identifier(wanted);
    std::string name = stem;
    for (int number = 2; !taken_.insert(name).second; ++number) {
        name = stem + "_" + std::to_string(number);
    }
    return name;
}

std::string definition_writer::spell_class(const type_info& type) const {
    const auto found = class_names_.find(types_.find(type));
    return found != class_names_.end() ? found->second : "keel.object";
}

std::string definition_writer::spell(const data_type& type, bool may_be_nil) {
    using kind = cursor::kind;
    const type_details details = details_of(type);
    if (details.holds_anything || details.what == kind::none) {
        return "any";
    }
    if (details.is_link) {
        return "string";
    }
    if (details.what == kind::record || details.what == kind::enumerator) {
        for (const auto& [known, name] : named_types_) {
            if (known == type) {
                return name;
            }
        }
        return named_types_.emplace_back(type, unique_name(type.name())).second;
    }
    if (details.target != nullptr) {
        return spell_class(*details.target) + (may_be_nil ? "|nil" : "");
    }
    if (details.what == kind::boolean || details.what == kind::string) {
        return details.what == kind::boolean ? "boolean" : "string";
    }
    if (details.what == kind::integer || details.what == kind::real) {
        return details.what == kind::integer ? "integer" : "number";
    }
    for (const data_type& each : open_types_) {
        if (each == type) {
            return "any";
        }
    }
    open_types_.push_back(type);
    std::string text = spell_container(details);
    open_types_.pop_back();
    return text;
}

std::string definition_writer::spell_container(const type_details& details) {
    using kind = cursor::kind;
    std::string parts;
    for (const data_type& each : details.saved_as.parts()) {
        parts += parts.empty() ? "" : details.what == kind::variant ? "|" : ", ";
        parts += spell(each);
    }
    if (details.has_keys) {
        return "table<" + parts + (details.what == kind::map ? ">" : ", boolean>");
    }
    if (details.what == kind::list) {
        return parts.find('|') != std::string::npos ? "(" + parts + ")[]" : parts + "[]";
    }
    if (details.what == kind::tuple) {
        return parts.empty() ? "table" : "[" + parts + "]";
    }
    return details.what == kind::optional ? parts + "|nil" : parts;
}

std::string definition_writer::parameters_of(const member_info& port) {
    std::string text;
    for (std::size_t index = 0; index < port.parameters.size(); ++index) {
        text += ", argument" + std::to_string(index + 1) + ": " + spell(port.parameters[index]);
    }
    return text;
}

std::string definition_writer::member_lines(const member_info& member, const std::string& owner) {
    if (member.is_transient && details_of(member.type).what == cursor::kind::none) {
        return {}; // No cursor reaches it.
    }
    std::string lines = comment_lines(member.comment);
    if (member.range) {
        lines += "--- From " + value{member.range->lowest}.text() + " to " +
                 value{member.range->highest}.text() + ".\n";
    }
    lines += member.is_read_only ? "--- Read-only.\n" : "";
    // Without `public`, a field named `private` would be taken for that word.
    lines += "---@field public ";
    lines += is_identifier(member.name) ? std::string{member.name}
                                        : "[" + string_literal(member.name) + "]";
    if (member.kind == member_kind::field) {
        return lines + " " + spell(member.type, true) + "\n";
    }
    if (member.kind == member_kind::slot) {
        lines += " fun(self: " + owner + parameters_of(member) + ")";
        return lines + (member.type ? ": " + spell(member.type, true) : "") + "\n";
    }
    const std::string name = unique_name(owner + "." + std::string{member.name});
    add_signal(name, member);
    return lines + " " + name + "\n";
}

void definition_writer::add_signal(const std::string& name, const member_info& signal) {
    const std::string parameters = parameters_of(signal);
    text_ += "\ndo\n---@class " + name + "\n";
    text_ += "---@field fire fun(self: " + name + parameters + ")\nlocal signal = {}\n";
    text_ += "---@param callback fun(" + parameters.substr(parameters.empty() ? 0 : 2) + ")\n";
    text_ += "---@return keel.connection\nfunction signal:connect(callback) end\n";
    text_ += "---@generic T: keel.object\n---@param receiver T\n";
    text_ += "---@param callback fun(receiver: T" + parameters + ")\n";
    text_ += "---@return keel.connection\nfunction signal:connect(receiver, callback) end\nend\n";
}

void definition_writer::add_class(const class_info& info) {
    const std::string& name = class_names_[&info];
    std::string lines = "\n" + comment_lines(info.comment()) + "---@class " + name + ": ";
    for (const type_info* const base : info.type().bases()) {
        lines += (lines.back() == ' ' ? "" : ", ") + spell_class(*base);
    }
    lines += info.type().bases().empty() ? "keel.object\n" : "\n";
    for (const member_info& member : members_of(info)) {
        if (*member.owner == info.type() || types_.find(*member.owner) == nullptr) {
            lines += member_lines(member, name);
        }
    }
    text_ += lines;
}

void definition_writer::add_named_type(const data_type& type, const std::string& name) {
    const type_details details = details_of(type);
    if (details.what == cursor::kind::record) {
        // A table may leave fields out. The server allows that for the inherited fields of a
        // partial class.
        const std::string base = unique_name(name + ".fields");
        std::string lines = "\n---@class " + base + "\n";
        for (const member_info& field : members_of(details.saved_as)) {
            lines += member_lines(field, name);
        }
        text_ += lines + "\n---@class (partial) " + name + ": " + base + "\n";
        return;
    }
    text_ += "\n---@alias " + name + "\n";
    for (const std::string_view each : details.saved_as.enumerators()) {
        text_ += "---| " + string_literal(each) + "\n";
    }
    text_ += details.has_flags ? "---| string\n---| string[]\n---| integer\n" : "---| integer\n";
}

std::string definition_writer::write(const options& settings) {
    const std::vector<const class_info*> classes = types_.classes();
    for (const class_info* const each : classes) {
        class_names_[each] = unique_name(each->name());
    }
    std::string names;
    std::string overloads;
    for (const class_info* const each : classes) {
        add_class(*each);
        const std::string literal = string_literal(each->name());
        names += "---| " + literal + "\n";
        if (each->can_create()) {
            overloads += "---@overload fun(class: " + literal +
                         ", fields?: table): " + class_names_[each] + "\n";
        }
    }
    // Each may meet further ones, and so make the list longer.
    for (std::size_t index = 0; index < named_types_.size(); ++index) { // NOLINT(*-loop-convert)
        const auto [type, name] = named_types_[index];
        add_named_type(type, name);
    }
    text_ += "\n---@alias keel.class_name\n" + names + "---| string\n";
    text_ +=
        "\n--- A new object of the class with this name. The table has values for its fields.\n";
    text_ += "---@param class keel.class_name\n---@param fields? table\n---@return keel.object\n";
    text_ += overloads + "function library.create(class, fields) end\n\n";
    return text_ + "_G[" + string_literal(settings.name) + "] = library\n";
}

} // namespace detail

std::string definitions(const catalog& types, const options& settings) {
    return detail::definition_writer{types}.write(settings);
}

result<void> write_definitions(const catalog& types, const file_path& path,
                               const options& settings) {
    const std::string text = definitions(types, settings);
    result<file_sink> file = file_sink::create(path);
    return file ? file->write(std::as_bytes(std::span{text})) : file.error();
}

} // namespace keel::inline KEEL_ABI::lua
