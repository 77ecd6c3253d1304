#pragma once

#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_input.hpp>
#include <keel/json/text_instances.hpp>
#include <keel/json/text_object.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// One entry of the text's `"arrays"`: a shared array that several fields mention by id.
struct text_array {
    json_tape::node key;
    /// The number by which the binary message mentions it again. Zero until it is fully written.
    std::size_t mark = 0;
    /// Its type where it was first mentioned. Null until then.
    const draft_type* type = nullptr;
    bool is_used = false;
};

/// Fails because the strings at `id` and `earlier` give one id to two objects.
KEEL_COLD KEEL_API bool fail_repeated_id(text_input& in, json_tape::node id,
                                         json_tape::node earlier);

/// Finds the objects and the shared arrays of a text by their ids. The `text_outline` fills it.
class text_ids {
public:
    using node = json_tape::node;

    /// In the order of the text.
    vector<text_object> objects;
    std::unordered_map<std::string_view, text_array> arrays;
    text_instances instances;

    /// Makes room for all the objects. Call it once, before `add`.
    KEEL_API void reserve(std::size_t count);

    /// Adds an object. It cannot be found until `make_index` is called.
    KEEL_API void add(node source, std::string_view id, draft_definition& type);

    /// Call it after the last `add`. Returns the first object whose id is that of an earlier one,
    /// or null.
    [[nodiscard]] KEEL_API const text_object* make_index() noexcept;

    /// `object` must be an element of `objects`.
    [[nodiscard]] std::string_view id_of(const text_object& object) const noexcept {
        const std::size_t start = &object == objects.data() ? 0 : (&object)[-1].id_end;
        return {reinterpret_cast<const char*>(id_bytes_.data()) + start, object.id_end - start};
    }

    /// Null if no element of `objects` has the id.
    [[nodiscard]] KEEL_API text_object* find(std::string_view id) noexcept;

    /// Says that the object after this one is likely to be looked for soon. keel lists the objects
    /// that a field owns after their owner, and in their order.
    void expect_after(const text_object& object) noexcept {
        expected_ = static_cast<std::size_t>(&object - objects.data()) + 1;
    }

    /// Finds the object that the string at `id` names. It may be a member stub, and a new one.
    [[nodiscard]] bool find_object(text_input& in, node id, text_object*& found) {
        if (!in.tape.is(id, json_tape::kind::string)) {
            return in.fail_type(id, "an object's id");
        }
        found = find(in.tape.string(id));
        return found != nullptr || find_member(in, id, found);
    }

    /// Frees the memory of the objects.
    KEEL_API void release() noexcept;

    /// Finds the array that the string at `id` names, for a field of that type, and marks it used.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool use_array(text_input& in, node id,
                                                        const draft_type& type, text_array*& found);

    /// For a value of unknown type: adds to `ids` each string in it that is an object's id. It also
    /// searches the arrays that the value names. `is_in_table` says that the value will be searched
    /// again for each row, so that its strings count as effort.
    [[nodiscard]] KEEL_API bool find_mentions(text_input& in, node value, bool is_in_table,
                                              json_nodes& ids);

private:
    [[nodiscard]] inline std::uint64_t hash_of_id(std::string_view id) const noexcept;

    /// The place that has the id, or else the free place for it.
    [[nodiscard]] inline std::uint64_t& place_of(std::string_view id, std::uint64_t hash) noexcept;

    [[nodiscard]] inline text_object& object_in(std::uint64_t place) noexcept;

    KEEL_NOINLINE KEEL_API bool find_member(text_input& in, node id, text_object*& found);
    KEEL_COLD inline bool fail_unknown_id(text_input& in, node id) const;

    /// A copy of each id. In the text they are far apart, so comparing them there would be slow.
    byte_buffer id_bytes_;
    /// The index of the object that `find` tries first.
    std::size_t expected_ = 0;
    /// A hash table with open addressing. It takes a quarter of the memory of a `name_table`, which
    /// matters for a large level. A place is zero if it is free. Otherwise its low bits are an
    /// index into `objects` plus one, and the others are from the hash of the id.
    vector<std::uint64_t> places_;
    /// The number of those low bits. The table has two to that power places.
    unsigned index_bits_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/text_ids.ipp>
#endif
