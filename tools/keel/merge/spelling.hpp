#pragma once

#include "workspace.hpp"

#include <keel/format/message_cursor.hpp>
#include <keel/patch/value_text.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace tool::merging {

/// The one field of the struct that holds a value without a type. See untyped_text.hpp.
inline constexpr std::string_view untyped_field = "keel.untyped";

/// The label of that field's alternative for a number, a string, a bool or null, as it was typed.
inline constexpr std::string_view literal_label = "keel.literal";

inline bool is_untyped(const saved_type& type) noexcept {
    return type.code == type_code::record && type.definition->fields.size() == 1 &&
           type.definition->fields[0].name == untyped_field &&
           type.definition->fields[0].code == type_code::variant;
}

/// Makes a `detail::value_text` show a value without a type as its JSON.
template <class Text>
class hiding_untyped : public Text {
public:
    using Text::Text;

    std::string step_to(const saved_type& whole, std::size_t index, std::string_view key) override {
        if (is_untyped(whole) || is_wrapper(whole)) {
            return {};
        }
        if (whole.code == type_code::map && is_untyped(whole.parts[1]) &&
            whole.parts[0].code == type_code::string) {
            return concatenate({".", detail::message_cursor{detail::bytes_of(key)}.string()});
        }
        return Text::step_to(whole, index, key);
    }

private:
    static bool is_wrapper(const saved_type& type) noexcept {
        return type.code == type_code::variant && type.name == untyped_field;
    }

    void print_value(std::string& out, const saved_type& type, std::string_view bytes) override {
        if (is_untyped(type)) {
            print_value(out, type.definition->fields[0], bytes);
        } else if (is_wrapper(type)) {
            detail::message_cursor in{detail::bytes_of(bytes)};
            const saved_type& chosen = type.parts[in.count()];
            print_value(out, chosen,
                        detail::chars_between(in.next, detail::bytes_of(bytes) + bytes.size()));
        } else if (type.code == type_code::string && type.name == literal_label) {
            out += detail::message_cursor{detail::bytes_of(bytes)}.string();
        } else {
            Text::print_value(out, type, bytes);
        }
    }
};

/// Spells the values of a workspace.
class workspace_text : public detail::value_text {
public:
    explicit workspace_text(workspace& work) noexcept : work_(work) {}

    [[nodiscard]] std::string name_of_object(object_id number) const override {
        return std::string{number == 0 ? "null" : work_.id_of(number)};
    }

private:
    [[nodiscard]] std::string_view elements_of(std::size_t number) const override {
        return work_.array(number).elements.bytes;
    }

    workspace& work_;
};

} // namespace tool::merging
