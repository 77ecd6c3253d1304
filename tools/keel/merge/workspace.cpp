#include "workspace.hpp"

#include <keel/codec/output.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/patch/image.hpp>

#include <set>

namespace tool::merging {
namespace {

/// Finds the handles of one value. It looks into each shared array once.
class handle_finder final : public detail::value_visitor {
public:
    explicit handle_finder(workspace::handle_listener listener) noexcept : listener_(listener) {}

    std::vector<std::size_t> pending_arrays;

private:
    bool meet_handle(const saved_type& type, std::string_view number) override {
        if (const object_id target = detail::number_in(number); target != 0) {
            listener_(target, type.code == type_code::ref);
        }
        return true;
    }

    bool meet_array(const saved_type&, std::string_view mark) override {
        if (seen_.insert(workspace::array_number(mark)).second) {
            pending_arrays.push_back(workspace::array_number(mark));
        }
        return true;
    }

    workspace::handle_listener listener_;
    std::set<std::size_t> seen_;
};

} // namespace

object_id workspace::number_of(std::string_view id) {
    if (const object_id known = find(id); known != 0) {
        return known;
    }
    const auto number = static_cast<object_id>(ids_.size());
    numbers_.insert({ids_.emplace_back(keep(id)), number});
    return number;
}

object_id workspace::find(std::string_view id) const noexcept {
    const name_table::entry* const known = numbers_.find(id);
    return known == nullptr ? 0 : static_cast<object_id>(known->second);
}

array_contents* workspace::put_array(binary_writer& out, const value& elements) {
    if (elements.bytes[0] == '\0') {
        out.put_varint(detail::empty_array_mark);
        return nullptr;
    }
    if (elements.bytes[0] != '\1') {
        long_lists_.insert(elements.type);
    }
    name_table& numbers = array_numbers_[elements.type];
    const name_table::entry* known = numbers.find(elements.bytes);
    if (known == nullptr) {
        arrays_.push_back({{elements.type, keep(elements.bytes)}, arrays_.size()});
        known = numbers.insert({arrays_.back().elements.bytes, arrays_.size() - 1}).first;
    }
    out.put_varint(detail::new_array_mark + 1 + known->second);
    return &arrays_[known->second];
}

void workspace::put_distinct_array(binary_writer& out, const value& elements) {
    out.put_varint(detail::new_array_mark + 1 + arrays_.size());
    arrays_.push_back({{elements.type, keep(elements.bytes)}, arrays_.size()});
}

std::size_t workspace::array_number(std::string_view mark) noexcept {
    return detail::message_cursor{detail::bytes_of(mark)}.count() - detail::new_array_mark - 1;
}

std::string_view workspace::elements_of(std::string_view mark) const noexcept {
    // The mark of an empty array is also an empty list.
    return mark[0] == '\0' ? mark : arrays_[array_number(mark)].elements.bytes;
}

void workspace::for_each_handle(const saved_type& type, std::string_view bytes,
                                handle_listener listener) {
    handle_finder finder{listener};
    walker.pass(type, bytes, &finder);
    while (!finder.pending_arrays.empty()) {
        value elements = arrays_[finder.pending_arrays.back()].elements;
        finder.pending_arrays.pop_back();
        walker.pass(*elements.type, elements.bytes, &finder);
    }
}

} // namespace tool::merging
