#include "version_reader.hpp"

#include "objects.hpp"

#include <keel/archive/options.hpp>
#include <keel/codec/output.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/format/same_layout.hpp>
#include <keel/format/schema_reader.hpp>
#include <keel/patch/image.hpp>

#include <map>
#include <utility>

namespace tool::merging {

using detail::section;

version_reader::version_reader(workspace& work, const detail::frame& message,
                               const keel::limits& limits)
    : work_(work), message_(message), nesting_limit_(limits.nesting),
      in_({message.tables, message.offset + message.body.size()}), body_(chars_of(message.body)) {
    in_.budget = detail::budget_for(limits, message.size());
    walker_.set_budget(in_.budget);
}

keel::result<void> version_reader::read_types() {
    if (!sections_.read(in_)) {
        return in_.failure();
    }
    for (const section each : {section::retired, section::updates, section::changes}) {
        if (!sections_[each].bytes.empty()) {
            return keel::error{keel::errc::damaged, "it is a message of a stream"};
        }
    }
    detail::schema_reader reader{in_, *schema.get()};
    in_.look_at(sections_[section::definitions]);
    if (in_.remaining() != 0 && !reader.read_definitions()) {
        return in_.failure();
    }
    in_.look_at(sections_[section::root]);
    return reader.read_lone_type(root_type) ? keel::result<void>{} : in_.failure();
}

keel::result<version> version_reader::read_values() {
    walker_.set_nesting_limit(nesting_limit_);
    version made;
    if (read_objects(made) && read_ids(made) && read_records(made) && read_wires(made) &&
        read_ports(made) && (body_.empty() || in_.fail_damaged("it has bytes after its values"))) {
        made.inner_pointers = std::move(inner_pointers_);
        return made;
    }
    return walker_.status ? in_.failure() : walker_.status.error();
}

bool version_reader::read_objects(version& made) {
    std::vector<const layout*> layouts(schema.get()->definitions.size());
    for (in_.look_at(sections_[section::objects]); in_.remaining() != 0;) {
        std::size_t index = 0;
        if (!in_.get_index(index, layouts.size())) {
            return false;
        }
        if (layouts[index] == nullptr) {
            saved_type type;
            type.definition = schema.get()->definitions[index].get();
            work_.types.relink(type);
            const keel::result<const layout*> found = work_.types.layout_of(*type.definition);
            if (!found || type.definition->code != type_code::object) {
                return found ? in_.fail_damaged("an object has no class") : in_.fail(found.error());
            }
            layouts[index] = *found;
        }
        objects_.push_back({layouts[index]});
    }
    made.order.reserve(objects_.size());
    work_.reserve(objects_.size() + (objects_.size() / 8));
    return true;
}

bool version_reader::read_ids(version& made) {
    for (in_.look_at(sections_[section::ids]); in_.remaining() != 0;) {
        std::size_t index = 0;
        std::string_view id;
        if (!in_.get_index(index, objects_.size()) || !in_.get_string(id)) {
            return false;
        }
        if (index == 0 || objects_[index].number != 0) {
            return in_.fail_damaged("an object has two ids");
        }
        made.order.push_back(objects_[index].number = work_.number_of(id));
    }
    made.objects.resize(work_.count());
    return made.order.size() + 1 == objects_.size() || in_.fail(keel::errc::unknown_name, no_ids);
}

template <class Pass>
bool version_reader::copy(std::string_view& kept, Pass pass) {
    out_.buffer().shorten(0);
    mentions_.clear();
    pointers_.clear();
    has_array_ = false;
    next_ = body_.data();
    if (!pass()) {
        return false;
    }
    catch_up(body_.substr(0, 0));
    kept = work_.keep(chars_of(out_));
    return true;
}

bool version_reader::read_value(saved_type& type, value& made) {
    work_.types.relink(type);
    made.type = work_.types.intern(type);
    return copy(made.bytes, [&] { return walker_.pass(type, body_, this); });
}

bool version_reader::read_records(version& made) {
    value root;
    if (!read_value(root_type, root)) {
        return false;
    }
    made.objects[root_number] = make_root(work_, root);
    const auto keep_pointers = [&](object_id holder) {
        if (!pointers_.empty()) {
            made.pointers[holder] = pointers_;
        }
    };
    keep_pointers(root_number);
    for (std::size_t left = made.order.size(); left != 0; --left) {
        const object_id index = body_.size() < sizeof(object_id) ? 0 : detail::number_in(body_);
        if (index == 0 || index >= objects_.size() || !objects_[index].is_owned ||
            made.objects[objects_[index].number]) {
            return in_.fail_damaged("a record is missing, repeated or out of order");
        }
        body_.remove_prefix(sizeof(object_id));
        object& next = made.objects[objects_[index].number];
        next = {objects_[index].type, objects_[index].number};
        users_.start(next.number);
        if (!copy(next.record, [&] { return walker_.pass(next.type->fields, body_, this); })) {
            return false;
        }
        keep_pointers(next.number);
        if (has_array_ || next.type->is_instance) {
            next = with_mentions(work_, next);
        } else {
            next.mentions = work_.keep(std::span<const mention>{mentions_});
        }
    }
    return true;
}

bool version_reader::read_wires(version& made) {
    detail::vector<detail::saved_wire> saved;
    in_.look_at(sections_[section::wires]);
    const auto is_listed = [&](object_id index) { return index != 0 && index < objects_.size(); };
    if (in_.remaining() != 0 && !detail::read_wire_section(in_, *schema.get(), saved, is_listed)) {
        return false;
    }
    std::map<object_id, std::vector<wire>> by_sender;
    for (detail::saved_wire& each : saved) {
        const object_id sender = objects_[each.sender.id].number;
        users_.start(sender);
        wire& added = by_sender[sender].emplace_back(wire{work_.keep(each.sender.name),
                                                          objects_[each.target.id].number,
                                                          work_.keep(each.target.name),
                                                          each.flags,
                                                          {}});
        for (detail::saved_wire::argument& argument : each.arguments) {
            value& constant = added.constants.emplace_back();
            if (argument.is_constant && !read_value(argument.type, constant)) {
                return false;
            }
            if (argument.is_constant) {
                inner_pointers_.insert(pointers_.begin(), pointers_.end());
            }
        }
    }
    for (auto& [number, wires] : by_sender) {
        object& sender = made.objects[number];
        sender.wires = work_.keep(std::move(wires));
        mentions_.assign(sender.mentions.begin(), sender.mentions.end());
        add_mentions(work_, sender.wires, mentions_);
        sender.mentions = work_.keep(std::span<const mention>{mentions_});
    }
    return true;
}

bool version_reader::read_ports(version& made) {
    name_table seen;
    for (in_.look_at(sections_[section::ports]); in_.remaining() != 0;) {
        std::string_view name;
        if (!in_.get_string(name)) {
            return false;
        }
        if (seen.insert({name, 0}).second) {
            made.ports.push_back(work_.keep(name));
        }
    }
    return true;
}

void version_reader::catch_up(std::string_view part) {
    out_.put_bytes(next_, static_cast<std::size_t>(part.data() - next_));
    next_ = part.data() + part.size();
}

bool version_reader::meet_handle(const saved_type& type, std::string_view number) {
    const object_id index = detail::number_in(number);
    if (index >= objects_.size()) {
        return in_.fail_damaged("a handle leads to no object");
    }
    catch_up(number);
    out_.put(objects_[index].number);
    if (index != 0) {
        const bool is_owning = type.code == type_code::ref;
        objects_[index].is_owned = objects_[index].is_owned || is_owning;
        mentions_.push_back(
            {objects_[index].number, is_owning ? mention::kind::owns : mention::kind::observes});
    }
    return true;
}

void version_reader::note_pointer(std::size_t number) {
    if (arrays_[number].first.bytes[0] != '\1') {
        return;
    }
    if (users_.depth == 0) {
        pointers_.push_back(number);
    } else {
        inner_pointers_.insert(number);
    }
}

bool version_reader::meet_array(const saved_type& type, std::string_view mention) {
    catch_up(mention);
    has_array_ = true;
    const saved_type* const list = work_.types.intern(list_type_of(type));
    detail::message_cursor cursor{detail::bytes_of(mention)};
    if (const std::uint64_t mark = cursor.varint(); mark != detail::new_array_mark) {
        const std::uint64_t number = mark - detail::new_array_mark - 1;
        if (number >= arrays_.size()) {
            return in_.fail_damaged("a shared array is missing");
        }
        const auto [first, first_user] = arrays_[static_cast<std::size_t>(number)];
        if (!detail::can_share_datum(in_, *first.type, *list)) {
            return in_.fail_damaged("a shared array has two types");
        }
        array_contents& shared = *work_.put_array(out_, {list, first.bytes});
        shared.is_shared = true;
        work_.sharing.join(shared.number, first_user, users_.next(shared.number));
        note_pointer(static_cast<std::size_t>(number));
        return true;
    }
    std::string_view elements =
        mention.substr(static_cast<std::size_t>(cursor.next - detail::bytes_of(mention)));
    binary_writer outer = std::exchange(out_, {});
    next_ = elements.data();
    ++users_.depth;
    if (!walker_.pass_array(type, elements, this)) {
        return false;
    }
    catch_up(elements);
    const array_contents* const contents = work_.put_array(outer, {list, chars_of(out_)});
    out_ = std::move(outer);
    if (contents == nullptr) {
        return in_.fail_damaged("a shared array is empty");
    }
    --users_.depth;
    arrays_.emplace_back(contents->elements, users_.next(contents->number));
    note_pointer(arrays_.size() - 1);
    return true;
}

} // namespace tool::merging
