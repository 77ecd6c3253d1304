#pragma once

// The files of a merge in memory. Their values are saved bytes, as in a patch: a handle is a number
// that stands for one id in all files, and a shared array is a mark that stands for its elements.
// So two values of one type are equal if their bytes are.

#include "array_sharing.hpp"
#include "sides.hpp"
#include "type_joiner.hpp"
#include "type_table.hpp"

#include <keel/patch/value_walker.hpp>

#include <cstddef>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <memory_resource>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tool::merging {

/// A value and its type. One that is left out has neither. Any other has at least one byte.
struct value {
    /// From `type_table::intern`.
    const saved_type* type = nullptr;
    std::string_view bytes = {};

    explicit operator bool() const noexcept { return type != nullptr; }
    bool operator==(const value&) const = default;
};

struct wire {
    std::string_view signal;
    object_id target = 0;
    std::string_view slot;
    std::size_t flags = 0;
    /// Left out where the signal gives the argument.
    std::vector<value> constants;

    bool operator==(const wire&) const = default;
};

/// One handle or wire that leads from an object to another.
struct mention {
    enum class kind : std::uint8_t {
        owns,
        /// An instance lists a member's stub. That keeps the stub, but is not its place.
        lists,
        /// A weak handle or a wire.
        observes,
    };

    object_id target;
    kind role;
    /// For an instance's override: the stub of the member that it is about, if there is one.
    object_id member = 0;

    auto operator<=>(const mention&) const = default;
};

/// An object in one version. Its memory belongs to the `workspace`.
struct object {
    /// Null if the version lacks the object.
    const layout* type = nullptr;
    object_id number = 0;
    std::string_view record = {};
    std::span<const wire> wires = {};
    std::span<const mention> mentions = {};

    explicit operator bool() const noexcept { return type != nullptr; }

    bool operator==(const object& other) const {
        return type == other.type && record == other.record &&
               std::equal(wires.begin(), wires.end(), other.wires.begin(), other.wires.end());
    }
};

/// The number of the root value, which is held as an object with one field.
inline constexpr object_id root_number = 0;

/// One file, or the result of a merge.
struct version {
    /// By number. All versions of a workspace have the same count.
    std::vector<object> objects;
    /// The numbers of its objects in the order of its text, without the root.
    std::vector<object_id> order;
    std::vector<std::string_view> ports;
    /// For each object, the file's own numbers of the arrays of one element in its record, in
    /// order. Unlike their marks, these tell equal arrays apart.
    std::map<object_id, std::vector<std::size_t>> pointers = {};
    /// The file's numbers of such arrays that another array or a wire mentions.
    std::set<std::size_t> inner_pointers = {};
};

/// The elements of one or more shared arrays.
struct array_contents {
    /// As a list.
    value elements;
    std::size_t number = 0;
    /// Some file mentions an array with these elements twice, or one that these were made from.
    bool is_shared = false;
};

/// Owns what the versions of one merge refer to.
class workspace {
public:
    using handle_listener = function_ref<void(object_id target, bool is_owning)>;

    type_table types;
    type_joiner joiner{types};
    array_sharing sharing;
    /// If its status is an error, a value was too deep for the stack and results mean nothing.
    detail::value_walker walker;

    /// The number for an id, which is made if it is new.
    object_id number_of(std::string_view id);

    /// Zero if no file has the id.
    [[nodiscard]] object_id find(std::string_view id) const noexcept;

    [[nodiscard]] std::string_view id_of(object_id number) const noexcept { return ids_[number]; }

    /// How many numbers there are, with that of the root.
    [[nodiscard]] std::size_t count() const noexcept { return ids_.size(); }

    void reserve(std::size_t objects) { numbers_.reserve(objects); }

    /// Writes the mark of an array with these elements, and gives its contents unless it is empty.
    array_contents* put_array(binary_writer& out, const value& elements);

    /// Writes a new mark for an array that is not empty, even if an equal array has one.
    void put_distinct_array(binary_writer& out, const value& elements);

    /// Whether arrays with this type of list may be `shared_ptr`s. A file saves such a pointer as
    /// an array of one element or none, so one longer array shows that they are not.
    [[nodiscard]] bool may_be_pointer(const saved_type* list) const {
        return !long_lists_.contains(list);
    }

    /// The number of the array that a mark names. It must not be that of an empty one.
    static std::size_t array_number(std::string_view mark) noexcept;

    array_contents& array(std::size_t number) noexcept { return arrays_[number]; }

    /// The count and the elements that a mark stands for.
    [[nodiscard]] std::string_view elements_of(std::string_view mark) const noexcept;

    /// Tells of each handle in a value that is not empty, also in its shared arrays.
    void for_each_handle(const saved_type& type, std::string_view bytes, handle_listener listener);

    // These give a copy that lasts as long as the workspace.

    template <class Item>
    std::span<const Item> keep(std::span<const Item> items) {
        if (items.empty()) {
            return {};
        }
        auto* const room = static_cast<Item*>(memory_.allocate(items.size_bytes(), alignof(Item)));
        std::uninitialized_copy(items.begin(), items.end(), room);
        return {room, items.size()};
    }

    std::string_view keep(std::string_view bytes) {
        return {keep(std::span{bytes.data(), bytes.size()}).data(), bytes.size()};
    }

    std::span<const wire> keep(std::vector<wire> wires) {
        return wires.empty() ? std::span<const wire>{} : wires_.emplace_back(std::move(wires));
    }

private:
    std::pmr::monotonic_buffer_resource memory_;
    std::vector<std::string_view> ids_{"root"};
    name_table numbers_;
    std::deque<std::vector<wire>> wires_;
    std::deque<array_contents> arrays_;
    /// For each type of list, the numbers of its arrays by their bytes.
    std::map<const saved_type*, name_table> array_numbers_;
    /// The types of the arrays that have more than one element.
    std::set<const saved_type*> long_lists_;
};

} // namespace tool::merging
