#pragma once

#include <keel/catalog.hpp>
#include <keel/codec.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/stream/matcher.hpp>
#include <keel/stream/schema.hpp>
#include <keel/stream/schema_reader.hpp>
#include <keel/stream/schema_writer.hpp>
#include <keel/wire.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Saves and loads wires: see docs/format.md.

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::size_t wire_is_blocked = 1;
inline constexpr std::size_t wire_is_once = 2;

/// Writes the constants of the senders' wires to the body, and gives the section that lists them.
/// A wire to an object outside the file is left out.
inline byte_buffer write_wires(encoder& out, schema_writer& schema,
                               std::vector<object_id> senders) {
    binary_writer listed;
    std::sort(senders.data(), senders.data() + senders.size());
    for (const object_id sender : senders) {
        for (const wire_state* const wire : outgoing_wires(*out.objects()[sender - 1])) {
            const object_id target = out.find(*wire->target);
            if (target == 0) {
                continue;
            }
            listed.put(sender);
            listed.put_string(wire->source->notes.name);
            listed.put(target);
            listed.put_string(wire->slot->notes.name);
            listed.put_varint((wire->node->is_blocked ? wire_is_blocked : 0) |
                              (wire->node->is_once ? wire_is_once : 0));
            const compound constants = constants_of(*wire);
            listed.put_varint(constants.size());
            for (const value& constant : constants) {
                const bool is_gap = constant.is<from_signal_tag>();
                listed.put(static_cast<std::uint8_t>(is_gap ? 0 : 1));
                if (const part item = keel_view(constant); !is_gap) {
                    schema.write_type(listed, *item.type);
                    item.type->actions->write(out, item.address);
                }
            }
        }
    }
    return std::move(listed.buffer());
}

class wire_loader {
public:
    [[nodiscard]] bool read_section(binary_reader& in, const schema_reader& schema,
                                    std::size_t objects) {
        const auto get_end = [&](saved_end& end) {
            return in.get(end.id) &&
                   ((end.id != 0 && end.id <= objects) ||
                    in.fail_damaged("a wire names an object that is not in the file")) &&
                   in.get_string(end.name);
        };
        while (in.remaining() != 0) {
            saved_wire& wire = wires_.emplace_back();
            std::size_t count = 0;
            if (!get_end(wire.sender) || !get_end(wire.target) ||
                !in.get_index(wire.flags, (wire_is_blocked | wire_is_once) + 1) ||
                !in.get_count(count)) {
                return false;
            }
            while (wire.constants.size() < count) {
                std::optional<saved_type>& type = wire.constants.emplace_back();
                bool is_constant = false;
                if (!in.get_flag(is_constant) ||
                    (is_constant && !schema.read_lone_type(in, type.emplace()))) {
                    return false;
                }
            }
        }
        return true;
    }

    /// The object's constructor or setters have made wires.
    void note_wired(const any_object& sender) { wired_.push_back(&sender); }

    /// Once every object is filled. Like fields, the file's wires replace those made so far.
    result<void> connect(const catalog& types, decoder& in, matcher& plans) {
        remove_early_wires(in);
        for (const saved_wire& wire : wires_) {
            any_object& sender = *in.objects[wire.sender.id - 1].target.get();
            any_object& target = *in.objects[wire.target.id - 1].target.get();
            if (const result<void> made = connect_one(types, in, plans, wire, sender, target);
                !made) {
                error failure = made.error();
                failure.set_path(wire_text(type_of(sender), wire.sender.name, type_of(target),
                                           wire.target.name));
                return failure;
            }
        }
        return {};
    }

private:
    struct saved_end {
        object_id id = 0;
        std::string_view name;
    };

    struct saved_wire {
        saved_end sender;
        saved_end target;
        std::size_t flags = 0;
        std::vector<std::optional<saved_type>> constants;
    };

    /// One that leads out of the file could not have been saved, so it stays.
    void remove_early_wires(const decoder& in) const {
        address_map loaded;
        for (std::size_t index = 0; !wired_.empty() && index < in.objects.size(); ++index) {
            loaded[in.objects[index].target.get()] = 1;
        }
        for (const any_object* const sender : wired_) {
            for (const wire_info& wire : wires_from(*sender)) {
                if (loaded.find(wire.target.get()) != 0) {
                    wire.link.disconnect();
                }
            }
        }
    }

    static result<const port*> find_saved_port(const catalog& types, const any_object& owner,
                                               std::string_view name, member_kind kind) {
        return class_of(types, owner).and_then([&](const class_info* info) {
            return find_port(*info, name, kind)
                .or_else([&](const error& missing) -> result<const port*> {
                    const port* const found =
                        find_renamed(name, lineage_shapes(*info), [&](std::string_view later) {
                            return find_port(*info, later, kind).value_or(nullptr);
                        });
                    if (found == nullptr) {
                        return error{missing.code(),
                                     missing.reason() + "; put it back, or add keel::renamed"};
                    }
                    return found;
                });
        });
    }

    /// The type that a wire keeps this constant as.
    static const shape& kept_shape(const saved_type& saved, shape_source parameter_type) noexcept {
        const shape& wanted = parameter_type();
        if (is_object_constant(wanted)) {
            return shape_of<weak<any_object>>();
        }
        if (wanted.code == type_code::dynamic && saved.code <= type_code::string) {
            constexpr auto& built_in =
                shapes_of<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                          std::uint16_t, std::uint32_t, std::uint64_t, float, double, std::string>;
            return built_in[static_cast<std::size_t>(saved.code) - 1]();
        }
        return wanted;
    }

    static result<compound> read_constants(decoder& in, matcher& plans, const saved_wire& wire,
                                           const port& slot) {
        if (wire.constants.size() > slot.parameters.size()) {
            return too_many_constants(slot, wire.constants.size());
        }
        compound constants(wire.constants.size(), from_signal);
        for (std::size_t index = 0; index < constants.size(); ++index) {
            if (const std::optional<saved_type>& saved = wire.constants[index]) {
                const shape& type = kept_shape(*saved, slot.parameters[index].type);
                const matcher::matched how = plans.match_value(*saved, type, {});
                held made;
                if (!how || !made.read(type, in, *how)) {
                    return about_argument(index, how ? in.failure() : how.error());
                }
                constants[index] = value{std::move(made)};
            }
        }
        return constants;
    }

    static result<void> connect_one(const catalog& types, decoder& in, matcher& plans,
                                    const saved_wire& wire, any_object& sender,
                                    any_object& target) {
        const auto source = find_saved_port(types, sender, wire.sender.name, member_kind::signal);
        const auto slot = find_saved_port(types, target, wire.target.name, member_kind::slot);
        if (!source || !slot) {
            return source ? slot.error() : source.error();
        }
        return read_constants(in, plans, wire, **slot)
            .and_then([&](const compound& constants) {
                return make_wire(sender, **source, target, **slot, constants);
            })
            .transform([&](const connection& link) {
                link.block((wire.flags & wire_is_blocked) != 0);
                if ((wire.flags & wire_is_once) != 0) {
                    link.once();
                }
            });
    }

    std::vector<saved_wire> wires_;
    std::vector<const any_object*> wired_;
};

} // namespace keel::inline KEEL_ABI::detail
