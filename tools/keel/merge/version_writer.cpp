#include "version_writer.hpp"

#include <keel/codec/output.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/sections.hpp>
#include <keel/patch/image.hpp>

#include <algorithm>
#include <set>
#include <utility>

namespace tool::merging {

using detail::section;

keel::byte_buffer version_writer::write() {
    numbers_.resize(source_.objects.size());
    is_owned_.resize(source_.objects.size());
    binary_writer objects;
    binary_writer ids;
    for (std::size_t index = 0; index < source_.order.size(); ++index) {
        const object& each = source_.objects[source_.order[index]];
        const auto [entry, is_new] = classes_.try_emplace(each.type);
        if (is_new) {
            entry->second = types_.define(each.type->definition());
        }
        objects.put_varint(entry->second);
        ids.put_varint(numbers_[each.number] = static_cast<object_id>(index + 1));
        ids.put_string(work_.id_of(each.number));
    }
    static_cast<void>(out_.buffer().extend(detail::header_size));
    write_records();
    binary_writer wires;
    write_wires(wires);
    binary_writer root;
    types_.write_type(root, *source_.objects[root_number].type->slots[0].type, {});
    binary_writer instances;
    if (std::ranges::any_of(classes_, [](const auto& each) { return each.first->is_instance; })) {
        instances.put_varint(detail::instances_version);
    }
    binary_writer ports;
    for (const std::string_view each : source_.ports) {
        ports.put_string(each);
    }
    const std::size_t tables_start = out_.buffer().size();
    types_.write_definitions(out_);
    detail::write_section(out_, section::root, root);
    detail::write_section(out_, section::objects, objects);
    detail::write_section(out_, section::wires, wires);
    detail::write_section(out_, section::ids, ids);
    detail::write_section(out_, section::instances, instances);
    detail::write_section(out_, section::ports, ports);
    detail::seal_frame(out_.buffer(), tables_start);
    return std::move(out_.buffer());
}

void version_writer::mark_wide_strings(detail::schema& types, saved_type& root) {
    std::vector<std::pair<const saved_definition*, const saved_definition*>> pending;
    const auto mark = [&](const saved_type& own, saved_type& read) {
        copy_wide_marks(own, read);
        for (std::vector<std::pair<const saved_type*, const saved_type*>> parts{{&own, &read}};
             !parts.empty();) {
            const auto [from, to] = parts.back();
            parts.pop_back();
            if (from->definition != nullptr) {
                pending.emplace_back(from->definition, to->definition);
            }
            for (std::size_t index = 0; index < from->parts.size(); ++index) {
                parts.emplace_back(&from->parts[index], &to->parts[index]);
            }
        }
    };
    mark(*source_.objects[root_number].type->slots[0].type, root);
    for (const auto& [type, index] : classes_) {
        pending.emplace_back(&type->definition(), types.definitions[index].get());
    }
    for (std::set<const saved_definition*> seen; !pending.empty();) {
        const auto [own, read] = pending.back();
        pending.pop_back();
        if (!seen.insert(own).second) {
            continue;
        }
        for (std::size_t index = 0; index < own->bases.size(); ++index) {
            pending.emplace_back(own->bases[index], read->bases[index]);
        }
        for (std::size_t index = 0; index < own->fields.size(); ++index) {
            mark(own->fields[index], types.definitions[read->index]->fields[index]);
        }
    }
}

void version_writer::write_records() {
    for (pending_ = {root_number}; !pending_.empty();) {
        const object& next = source_.objects[pending_.back()];
        pending_.pop_back();
        if (next.number != root_number) {
            out_.put(numbers_[next.number]);
        }
        users_.start(next.number);
        std::string_view rest = next.record;
        next_ = rest.data();
        work_.walker.pass(next.type->fields, rest, this);
        catch_up(rest);
    }
}

void version_writer::write_wires(binary_writer& listed) {
    for (const object_id sender : source_.order) {
        users_.start(sender);
        for (const wire& each : source_.objects[sender].wires) {
            listed.put(numbers_[sender]);
            listed.put_string(each.signal);
            listed.put(numbers_[each.target]);
            listed.put_string(each.slot);
            listed.put_varint(each.flags);
            listed.put_varint(each.constants.size());
            for (const value& constant : each.constants) {
                listed.put(static_cast<std::uint8_t>(constant ? 1 : 0));
                if (constant) {
                    types_.write_type(listed, *constant.type, {});
                    write_value(constant);
                }
            }
        }
    }
}

void version_writer::write_value(const value& whole) {
    std::string_view rest = whole.bytes;
    const char* const outer = std::exchange(next_, rest.data());
    work_.walker.pass(*whole.type, rest, this);
    catch_up(rest);
    next_ = outer;
}

void version_writer::catch_up(std::string_view part) {
    out_.put_bytes(next_, static_cast<std::size_t>(part.data() - next_));
    next_ = part.data() + part.size();
}

bool version_writer::meet_handle(const saved_type& type, std::string_view number) {
    catch_up(number);
    const object_id target = detail::number_in(number);
    out_.put(numbers_[target]);
    if (type.code == type_code::ref && numbers_[target] != 0 && !is_owned_[target]) {
        is_owned_[target] = true;
        pending_.push_back(target);
    }
    return true;
}

bool version_writer::meet_array(const saved_type&, std::string_view mark) {
    catch_up(mark);
    const std::size_t number = workspace::array_number(mark);
    const std::optional<std::size_t> group = work_.sharing.group_of(number, users_.next(number));
    if (const auto written = marks_.find({number, group}); written != marks_.end()) {
        out_.put_varint(written->second);
        return true;
    }
    out_.put_varint(detail::new_array_mark);
    ++users_.depth;
    write_value(work_.array(number).elements);
    --users_.depth;
    ++array_count_;
    // An array that the merge has made from a shared one is shared by all its users.
    if (group || (work_.array(number).is_shared && !work_.sharing.knows(number))) {
        marks_[{number, group}] = detail::new_array_mark + array_count_;
    }
    return true;
}

} // namespace tool::merging
