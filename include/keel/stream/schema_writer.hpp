#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/codec/binary.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/stream/schema.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Numbers the structs, enums and classes that a file mentions, and writes their definitions.
class schema_writer {
public:
    /// The index of a definition. A class's bases get theirs first.
    std::uint32_t define(const shape& type) {
        if (const std::uint32_t known = ordinals_.find(&type); known != 0) {
            return known - 1;
        }
        // A plugin has its own copy of each shape that it uses.
        std::size_t index = 0;
        while (index < definitions_.size() && *definitions_[index]->identity != *type.identity) {
            ++index;
        }
        if (index == definitions_.size()) {
            for (const shape_source base : type.parts) {
                define(base());
            }
            index = definitions_.size();
            definitions_.push_back(&type);
        }
        ordinals_[&type] = static_cast<std::uint32_t>(index + 1);
        return static_cast<std::uint32_t>(index);
    }

    void write_type(binary_writer& out, const shape& type, std::size_t depth = 0) {
        out.put(static_cast<std::uint8_t>(type.code));
        if (type.code >= type_code::record) {
            out.put_varint(define(type));
            return;
        }
        if (type.code == type_code::array) {
            out.put_varint(type.length);
        } else if (type.code == type_code::tuple || type.code == type_code::variant) {
            out.put_varint(type.parts.size());
        }
        is_too_deep_ = is_too_deep_ || depth == schema_depth_limit;
        for (std::size_t index = 0; index < type.parts.size() && !is_too_deep_; ++index) {
            if (type.code == type_code::variant) {
                out.put_string(type.labels[index]());
            }
            write_type(out, type.parts[index](), depth + 1);
        }
    }

    /// Writes every definition so far, and those that they mention in turn.
    void write_definitions(binary_writer& out) {
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
        for (std::size_t index = 0; index < definitions_.size(); ++index) {
            write_definition(out, *definitions_[index]);
        }
    }

    /// Whether a type contains itself with no struct between, as only a codec can make it do.
    [[nodiscard]] bool is_too_deep() const noexcept { return is_too_deep_; }

private:
    void write_definition(binary_writer& out, const shape& type) {
        out.put(static_cast<std::uint8_t>(type.code));
        if (type.code == type_code::enumeration) {
            out.put_varint(type.enumerators.size());
            for (const enumerator_entry& each : type.enumerators) {
                out.put_string(each.notes.name);
                out.put_signed_varint(each.value);
            }
            return;
        }
        if (type.code != type_code::record) {
            out.put_string(type.name);
            out.put_varint(type.parts.size());
            for (const shape_source base : type.parts) {
                out.put_varint(define(base()));
            }
        }
        out.put_varint(type.fields.size());
        for (const field_shape& field : type.fields) {
            out.put_string(field.notes.name);
            write_type(out, field.type());
        }
    }

    std::vector<const shape*> definitions_;
    address_map ordinals_;
    bool is_too_deep_ = false;
};

} // namespace keel::inline KEEL_ABI::detail
