#pragma once

#include <keel/archive/wire_loader.hpp>

#include <keel/archive/far_slot_finder.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/attachments.hpp>
#include <keel/value/held.hpp>
#include <keel/wire/outgoing.hpp>
#include <keel/wire/port.hpp>

#include <cstddef>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Gives `order_from_file` to the wires of a sender that has none but the file's.
inline void mark_as_from_file(const any_object& sender, vector<const wire_state*>& listed) {
    const kept_data* const kept = kept_of(sender);
    if (kept != nullptr && !kept->wires.empty()) {
        return;
    }
    list_outgoing_wires(sender, listed);
    for (const wire_state* const wire : listed) {
        if (wire->order != order_from_file) {
            wire_node::of(*wire->node).order = order_from_file;
            --existing_side_block(sender)->wires_made;
        }
    }
}

bool wire_loader::read_section() {
    wires_.clear();
    wired_.clear();
    return add_section();
}

bool wire_loader::add_section() {
    return in_.remaining() == 0 || read_wire_section(in_, *with_.source.get(), wires_);
}

bool wire_loader::read_copied_section(file_bytes section) {
    const std::span<const std::byte> bytes = section.bytes;
    if (copied_.is_usable && copied_.bytes.size() == bytes.size() &&
        std::memcmp(copied_.bytes.data(), bytes.data(), bytes.size()) == 0) {
        wires_.swap(copied_.wires);
        return in_.spend(copied_.memory);
    }
    copied_.is_usable = false;
    copied_.wires.clear();
    copied_.bytes.shorten(0);
    copied_.bytes.append(bytes.data(), bytes.size());
    in_.look_at({span_of(copied_.bytes), section.offset});
    const std::uint64_t before = in_.budget.memory;
    copied_.is_usable = read_section();
    copied_.memory = before - in_.budget.memory;
    return copied_.is_usable;
}

void wire_loader::end_copy() noexcept {
    if (!wires_.empty()) {
        wires_.swap(copied_.wires);
    }
    wired_.clear();
    end_file();
}

bool wire_loader::read_port_names() {
    vector<std::string>& listed = with_.source.get()->ports;
    listed.clear();
    for (std::string_view name; in_.remaining() != 0;) {
        if (!in_.get_string(name) || !in_.spend(2 * sizeof(std::string))) {
            return false;
        }
        listed.push_back(std::string{name});
        const std::size_t dot = name.rfind('.');
        if (const class_info* const info = types_.find_saved(name.substr(0, dot))) {
            if (const port* const member =
                    find_renamed_port(*info, name.substr(dot + 1), member_kind::slot)) {
                existing_.note_known(*member);
            }
        }
    }
    return true;
}

void wire_loader::forget(const any_object* target) noexcept {
    loaded_.erase(target);
}

void wire_loader::end_file() noexcept {
    wires_.clear();
    existing_.forget_known();
    loaded_.clear();
    is_indexed_ = false;
}

result<void> wire_loader::connect(bool is_last) {
    ports_.is_last_message = is_last;
    return wires_.empty() && wired_.empty() && !is_indexed_ ? result<void>{} : connect_all();
}

result<void> wire_loader::connect_all() {
    list_existing_wires();
    newly_wired_.clear();
    for (saved_wire& wire : wires_) {
        const found_end from = ports_.find(wire.sender, member_kind::signal);
        const far_name name = wire.target.id == wire.sender.id && from.owner != nullptr
                                  ? far_name::of(wire.target.name)
                                  : far_name{};
        far_slot_ptr made_slot;
        const found_end to = name.is_far()
                                 ? find_far_slot(types_, in_, *from.owner, name, made_slot)
                                 : ports_.find(wire.target, member_kind::slot);
        const result<void> made = from.member != nullptr && to.member != nullptr
                                      ? make(wire, from, to)
                                      : drop_or_keep(wire, from, to);
        if (!made) {
            return blame(wire, made.error());
        }
    }
    existing_.remove_the_rest(is_clone);
    for (const any_object* const sender : newly_wired_) {
        mark_as_from_file(*sender, listed_);
    }
    return {};
}

void wire_loader::list_existing_wires() {
    const bool was_indexed = detail::exchange(is_indexed_, is_indexed_ || !wired_.empty());
    const std::size_t count = was_indexed ? with_.objects.new_count() : in_.objects.size();
    for (std::size_t index = 0; is_indexed_ && index < count; ++index) {
        const decoder::entry& entry =
            was_indexed ? with_.objects.new_at(index) : in_.objects[index];
        if (entry.target.get() != nullptr) {
            loaded_[entry.target.get()] = 1;
        }
    }
    existing_.clear();
    vector<connection> replaced;
    for (const auto& [sender, is_new, keeps_listed] : wired_) {
        list_outgoing_wires(*sender, listed_);
        for (const wire_state* const wire : listed_) {
            if (loaded_.find(wire->target) == 0) {
                continue;
            }
            if (is_new || wire->order == order_not_sent) {
                existing_.add(*wire, false);
            } else if (keeps_listed) {
                existing_.add(*wire, true);
            } else {
                replaced.emplace_back(*wire->node);
            }
        }
    }
    for (const connection& each : replaced) {
        each.disconnect();
    }
}

result<void> wire_loader::make(const saved_wire& wire, const found_end& from, const found_end& to) {
    const port& slot = *to.member;
    if (!is_clone) { // A copy knows all ports.
        existing_.note_known(*from.member);
        existing_.note_known(slot.is_far() ? *far_slot::of(slot).real : slot);
    }
    const auto read = [&](std::size_t index, held& constant) -> result<void> {
        const saved_wire::argument& each = wire.arguments[index];
        if (!each.is_constant) {
            return {};
        }
        const shape& type =
            slot.wiring->constant_shape(each.type.code, slot.parameters[index].type());
        const matcher::matched how = with_.plans.match_value(each.type, type);
        if (!how) {
            return how.error();
        }
        return constant.read(type, in_, *how) ? result<void>{} : in_.failure();
    };
    vector<value> constants;
    if (!wire.arguments.empty()) {
        if (result<void> status =
                slot.wiring->read_constants(slot, wire.arguments.size(), read, constants);
            !status) {
            return status;
        }
    }
    const bool is_once = (wire.flags & wire_is_once) != 0;
    connection link = existing_.take({from.owner, from.member, to.owner, &slot, nullptr, nullptr},
                                     span_of(constants), is_once);
    if (!link && slot.is_far() && !is_clone) {
        link = take_over_wire(*from.owner, *from.member, far_slot::of(slot), span_of(constants));
    }
    if (!link) {
        if (!existing_.has_sender(*from.owner) && !has_wires(*from.owner)) {
            newly_wired_.push_back(from.owner);
        }
        spin_lock own_lock;
        const spin_lock::guard alone{ports_.is_outside(wire.target.id)
                                         ? existing_side_block(*to.owner)->wiring_lock
                                         : own_lock};
        const result<connection> made =
            slot.wiring->make(*from.owner, *from.member, *to.owner, slot, span_of(constants));
        if (!made) {
            return made.error();
        }
        link = *made;
    }
    link.block((wire.flags & wire_is_blocked) != 0);
    if (is_once) {
        link.once();
    }
    return {};
}

result<void> wire_loader::drop_or_keep(saved_wire& wire, const found_end& from,
                                       const found_end& to) {
    if (to.is_fatal) {
        return to.status;
    }
    const auto is_dropped = [](const found_end& end) {
        return end.member == nullptr && end.status && !end.is_skipped;
    };
    if (is_dropped(from) || is_dropped(to)) {
        return read_as_data(wire, nullptr);
    }
    const unknown policy = with_.plans.policy;
    if (policy == unknown::error) {
        return from.status ? to.status : from.status;
    }
    if (with_.report.is_wanted()) {
        with_.report.count(&wire, load_report::kind::wire, policy == unknown::keep,
                           {ports_.text_of(wire)});
    }
    if (policy == unknown::skip) {
        return read_as_data(wire, nullptr);
    }
    kept_wire kept{std::string{wire.sender.name},
                   observe(to.owner),
                   std::string{wire.target.name},
                   wire.flags,
                   vector<std::optional<kept_value>>(wire.arguments.size()),
                   side_block_of(*from.owner)->wires_made++};
    result<void> read = read_as_data(wire, &kept);
    if (read) {
        keep_for(*from.owner).wires.push_back(std::move(kept));
    }
    return read;
}

result<void> wire_loader::read_as_data(saved_wire& wire, kept_wire* into) {
    for (std::size_t index = 0; index < wire.arguments.size(); ++index) {
        saved_wire::argument& each = wire.arguments[index];
        if (!each.is_constant) {
            continue;
        }
        kept_value* const kept = into == nullptr ? nullptr : &into->constants[index].emplace();
        if (!with_.data.read(each.type, kept == nullptr ? nullptr : &kept->value)) {
            return about_argument(index, in_.failure());
        }
        if (kept != nullptr) {
            kept->source = with_.source;
            kept->type = each.type;
        }
    }
    return {};
}

error wire_loader::blame(const saved_wire& wire, error failure) const {
    failure.set_path(ports_.text_of(wire));
    failure.set_offset(wire.offset);
    return failure;
}

} // namespace keel::inline KEEL_ABI::detail
