#include "objects.hpp"

#include "overrides.hpp"

#include <keel/format/instances.hpp>
#include <keel/patch/image.hpp>

#include <algorithm>
#include <utility>

namespace tool::merging {
namespace {

/// The fields of an object that is being assembled. Each can be taken once.
class field_pool {
public:
    explicit field_pool(const field_list& fields) : left_(fields) {
        indices_.reserve(fields.size());
        for (std::size_t index = 0; index < fields.size(); ++index) {
            indices_[fields[index].name] = index;
        }
    }

    value take(std::string_view name) {
        const name_table::entry* const found = indices_.find(name);
        return found == nullptr ? value{} : std::exchange(left_[found->second].contents, {});
    }

    [[nodiscard]] field_list rest() const {
        field_list all = left_;
        std::erase_if(all, [](const field& each) { return !each.contents; });
        return all;
    }

private:
    field_list left_;
    name_table indices_;
};

/// A definition of the class whose fields are those given. It keeps those that may be left out.
const saved_definition& definition_for(workspace& work, const layout& like,
                                       const field_list& fields) {
    field_pool pool{fields};
    std::map<const saved_definition*, const saved_definition*> made;
    for (const saved_definition* const level : like.levels) {
        const bool is_last = level == &like.definition();
        saved_definition next;
        next.code = level->code;
        next.name = level->name;
        for (const saved_definition* const each : level->bases) {
            next.bases.push_back(made.at(each));
        }
        for (const saved_type& old : level->fields) {
            // An instance's own fields come in the order given, because insertions depend on it.
            if (is_last && like.is_instance) {
                break;
            }
            const bool is_omissible = old.code == type_code::omissible;
            if (const value found = pool.take(old.name); found || is_omissible) {
                next.fields.push_back(found ? make_field(old.name, *found.type, is_omissible)
                                            : old);
            }
        }
        for (const field& each : is_last ? pool.rest() : field_list{}) {
            next.fields.push_back(make_field(each.name, *each.contents.type, false));
        }
        made[level] = work.types.intern(std::move(next));
    }
    return *made.at(&like.definition());
}

/// Fills `values` with one for each slot, and returns whether the fields fit the layout.
bool arrange(const layout& type, const field_list& fields, std::vector<value>& values) {
    field_pool pool{fields};
    values.clear();
    for (const layout::slot& each : type.slots) {
        const value found = values.emplace_back(pool.take(each.name));
        if (found ? found.type != each.type : !each.is_omissible) {
            return false;
        }
    }
    return pool.rest().empty();
}

void add_instance_mentions(workspace& work, const object& instance, std::vector<mention>& all) {
    const field_list fields = fields_of(work, instance);
    name_table stubs;
    for (const member& each : members_of(work, instance)) {
        stubs[each.local_id] = each.stub;
    }
    for (const field& each : fields) {
        const std::size_t first = all.size();
        add_mentions(work, each.contents, all);
        const std::string about = first == all.size() ? "" : parse_override(each.name).local_id;
        const name_table::entry* const stub = about.empty() ? nullptr : stubs.find(about);
        for (mention& added : std::span{all}.subspan(first)) {
            added.role = each.name == detail::members_field ? mention::kind::lists : added.role;
            added.member = stub == nullptr ? 0 : static_cast<object_id>(stub->second);
        }
    }
}

} // namespace

std::vector<value> values_of(workspace& work, const object& whole) {
    const detail::value_parts parts = work.walker.split(whole.type->fields, whole.record);
    std::vector<value> values(whole.type->slots.size());
    for (std::size_t index = 0; index < parts.size(); ++index) {
        const layout::slot& slot = whole.type->slots[index];
        if (const std::string_view bytes = parts[index].substr(slot.is_omissible ? 1 : 0);
            !bytes.empty()) {
            values[index] = {slot.type, bytes};
        }
    }
    return values;
}

field_list fields_of(workspace& work, const object& whole) {
    field_list fields;
    const std::vector<value> values = whole ? values_of(work, whole) : std::vector<value>{};
    for (std::size_t index = 0; index < values.size(); ++index) {
        if (values[index]) {
            fields.push_back({whole.type->slots[index].name, values[index]});
        }
    }
    return fields;
}

value find_field(const field_list& fields, std::string_view name) noexcept {
    const auto found = std::ranges::find(fields, name, &field::name);
    return found == fields.end() ? value{} : found->contents;
}

bool declares(const layout& type, std::string_view name) noexcept {
    return std::ranges::find(type.slots, name, &layout::slot::name) != type.slots.end();
}

field_table::field_table(workspace& work, const three<object>& versions) {
    name_table indices;
    for (const side each : all_sides) {
        for (const field& listed : fields_of(work, versions[each])) {
            const auto [entry, is_new] = indices.insert({listed.name, rows.size()});
            if (is_new) {
                rows.push_back({listed.name, {}});
            }
            rows[entry->second].values[each] = listed.contents;
            order[each].push_back(static_cast<std::uint32_t>(entry->second));
        }
    }
}

object with_mentions(workspace& work, object made) {
    std::vector<mention> all;
    if (made.type->is_instance) {
        add_instance_mentions(work, made, all);
    } else {
        for (const value& each : values_of(work, made)) {
            add_mentions(work, each, all);
        }
    }
    add_mentions(work, made.wires, all);
    made.mentions = work.keep(std::span<const mention>{all});
    return made;
}

object with_values(workspace& work, object made, std::span<const value> values) {
    binary_writer record;
    for (std::size_t index = 0; index < values.size(); ++index) {
        if (made.type->slots[index].is_omissible) {
            record.put(static_cast<std::uint8_t>(values[index] ? 1 : 0));
        }
        put_chars(record, values[index].bytes);
    }
    made.record = work.keep(chars_of(record));
    return with_mentions(work, made);
}

object with_fields(workspace& work, object made, const field_list& fields) {
    std::vector<value> values;
    if (made.type->is_instance || !arrange(*made.type, fields, values)) {
        made.type = work.types.layout_of(definition_for(work, *made.type, fields)).value();
        arrange(*made.type, fields, values);
    }
    return with_values(work, made, values);
}

object make_root(workspace& work, const value& root) {
    saved_definition holder;
    holder.code = type_code::object;
    holder.fields.push_back(make_field("root", *root.type, false));
    const layout* const type = work.types.layout_of(*work.types.intern(std::move(holder))).value();
    return with_mentions(work, {type, root_number, root.bytes});
}

void add_mentions(workspace& work, const value& holder, std::vector<mention>& all) {
    if (holder && holder.type->plain_size == 0) {
        work.for_each_handle(*holder.type, holder.bytes, [&](object_id target, bool is_owning) {
            all.push_back({target, is_owning ? mention::kind::owns : mention::kind::observes});
        });
    }
}

void add_mentions(workspace& work, std::span<const wire> wires, std::vector<mention>& all) {
    for (const wire& each : wires) {
        all.push_back({each.target, mention::kind::observes});
        for (const value& constant : each.constants) {
            add_mentions(work, constant, all);
        }
    }
}

std::vector<object_id> handles_in(workspace& work, const value& list) {
    std::vector<object_id> targets;
    if (list && list.type->code == type_code::list && detail::is_handle(list.type->parts[0].code)) {
        const detail::value_parts parts = work.walker.split(*list.type, list.bytes);
        for (std::size_t index = 0; index < parts.size(); ++index) {
            targets.push_back(detail::number_in(parts[index]));
        }
    }
    return targets;
}

void put_handles(binary_writer& out, std::span<const object_id> targets) {
    out.put_varint(targets.size());
    for (const object_id each : targets) {
        out.put(each);
    }
}

std::string place_of(const workspace& work, object_id number, std::string_view field_name) {
    return number == root_number ? "root" : concatenate({work.id_of(number), ".", field_name});
}

} // namespace tool::merging
