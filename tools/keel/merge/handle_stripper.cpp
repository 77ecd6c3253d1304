#include "handle_stripper.hpp"

#include "objects.hpp"
#include "overrides.hpp"

#include <keel/patch/image.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace tool::merging {

object handle_stripper::strip(const object& whole) {
    const auto is_unwanted = [&](const mention& each) {
        return is_unwanted_(each.target, each.role != mention::kind::observes);
    };
    if (!drops_empty_ && std::ranges::none_of(whole.mentions, is_unwanted)) {
        return whole;
    }
    std::vector<wire> wires;
    for (wire each : whole.wires) {
        for (value& constant : each.constants) {
            constant = strip(constant);
        }
        if (!is_unwanted_(each.target, false)) {
            wires.push_back(std::move(each));
        }
    }
    field_list fields = fields_of(work_, whole);
    for (field& each : fields) {
        each.contents = strip(each.contents);
    }
    std::erase_if(fields, [&](const field& each) {
        return whole.type->is_instance && each.contents.bytes[0] == '\0' &&
               is_empty_if_absent(each.name);
    });
    return with_fields(work_, {whole.type, whole.number, {}, work_.keep(std::move(wires))}, fields);
}

value handle_stripper::strip(const value& whole) {
    if (!whole || !detail::may_hold_handles(*whole.type)) {
        return whole;
    }
    binary_writer out;
    write(out, *whole.type, whole.bytes);
    return {whole.type, work_.keep(chars_of(out))};
}

void handle_stripper::write(binary_writer& out, const saved_type& type, std::string_view bytes) {
    const detail::value_walker::level entered{work_.walker};
    if (detail::is_handle(type.code)) {
        out.put(has_unwanted(type, bytes) ? object_id{0} : detail::number_in(bytes));
    } else if (type.code == type_code::shared_array && bytes[0] != '\0') {
        write_array(out, bytes);
    } else if (detail::is_leaf(type.code) || type.plain_size != 0 || !entered.fits()) {
        put_chars(out, bytes);
    } else if (type.code == type_code::list && detail::is_handle(type.parts[0].code)) {
        write_handles(out, type, bytes);
    } else {
        const detail::value_parts parts = work_.walker.split(type, bytes);
        binary_writer inside;
        std::size_t erased = 0;
        for (std::size_t index = 0; index < parts.size(); ++index) {
            const saved_type& inner = detail::type_of_part(type, index, parts.choice);
            if (type.code == type_code::map && index % 2 == 0 &&
                has_unwanted(inner, parts[index])) {
                ++erased;
                ++index;
            } else {
                write(inside, inner, parts[index]);
            }
        }
        if (erased != 0) {
            out.put_varint((parts.size() / 2) - erased);
        } else { // what comes before the first part stays as it is
            put_chars(out, parts.size() == 0
                               ? bytes
                               : bytes.substr(
                                     0, static_cast<std::size_t>(parts[0].data() - bytes.data())));
        }
        put_chars(out, chars_of(inside));
    }
}

void handle_stripper::write_handles(binary_writer& out, const saved_type& type,
                                    std::string_view bytes) {
    std::vector<object_id> targets = handles_in(work_, {&type, bytes});
    const bool keeps_empty = !drops_empty_ && std::ranges::find(targets, 0U) != targets.end();
    for (object_id& each : targets) {
        each = each != 0 && is_unwanted_(each, type.parts[0].code == type_code::ref) ? 0 : each;
    }
    if (!keeps_empty) {
        std::erase(targets, 0U);
    }
    put_handles(out, targets);
}

void handle_stripper::write_array(binary_writer& out, std::string_view mark) {
    std::string_view& made = arrays_[mark];
    if (made.empty()) {
        const array_contents& old = work_.array(workspace::array_number(mark));
        binary_writer new_mark;
        if (array_contents* const now = work_.put_array(new_mark, strip(old.elements))) {
            now->is_shared = now->is_shared || old.is_shared;
        }
        made = work_.keep(chars_of(new_mark));
    }
    put_chars(out, made);
}

bool handle_stripper::has_unwanted(const saved_type& type, std::string_view bytes) {
    bool is_found = false;
    work_.for_each_handle(type, bytes, [&](object_id target, bool is_owning) {
        is_found = is_found || is_unwanted_(target, is_owning);
    });
    return is_found;
}

} // namespace tool::merging
