#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/class_codec.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/codec/number_pool.hpp>
#include <keel/codec/object_entry.hpp>
#include <keel/codec/ownership.hpp>
#include <keel/codec/plan.hpp>
#include <keel/codec/progress.hpp>
#include <keel/codec/spare_counts.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/object/type_info.hpp>
#include <keel/object/weak.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

struct array_pool_user;

/// The state of one load, or of a stream's reader. It creates each object when a handle first
/// mentions it, and owns all objects and shared arrays until it is destroyed.
class decoder final : public codec_input {
public:
    using entry = object_entry;
    using stage = object_entry::stage;
    using child_source = detail::child_source;

    /// A class of the file, matched with one of the program's.
    struct saved_class {
        /// Null if its objects are left out. Handles to them are then empty.
        const class_codec* codec = nullptr;
        const plan* how = nullptr;
        /// Its own name, if the program lacks it and the codec is that of an ancestor.
        std::string_view unknown_name;
        bool keeps_data = false;
        /// Its objects are the roots of instances, and their records end with that state.
        bool has_state = false;
        bool has_setters = false;
        /// Its constructor may make children, so the `child_source` creates its objects.
        bool is_watched = false;
        /// The classes that the last `ref` and the last `weak` to one of its objects have asked
        /// for. It is known to be both.
        const type_info* ref_target = nullptr;
        const type_info* weak_target = nullptr;
    };

    /// A shared array of the file. One that came in dropped data has no block, until a later field
    /// mentions it.
    struct array_entry : known_array {
        /// Its count and elements in the file.
        file_bytes source = {};
        /// Whether its element type is the same in the program as in the file.
        bool is_exact = false;
        bool is_in_use = true;
    };

    /// What `add_array` returns for an array that gets no number.
    static constexpr std::size_t unnumbered = ~std::size_t{0};

    /// `services` must outlive the decoder.
    KEEL_NOINLINE KEEL_API decoder(const load_context& services, nesting limit) noexcept;
    KEEL_API decoder(decoder&& other) noexcept;
    KEEL_NOINLINE KEEL_API ~decoder();

    /// The decoder behind what a codec was given.
    static decoder& of(codec_input& in) noexcept { return static_cast<decoder&>(in); }
    static const decoder& of(const codec_input& in) noexcept {
        return static_cast<const decoder&>(in);
    }

    /// Starts to read the body of a message.
    void begin(file_bytes body, progress_listener listener = {}) noexcept {
        look_at(body);
        body_ = body;
        depth.reset();
        revisits_ = 0;
        reservable_ = std::uint64_t{32} * remaining();
        listener_ = listener;
        next_report_ = listener ? remaining() + 1 : 0;
    }

    /// Reports that all of the body has been read. False if the user cancels.
    [[nodiscard]] bool report_end() { return !listener_ || report(); }

    [[nodiscard]] KEEL_COLD KEEL_API bool report() override;

    /// Releases all objects and arrays, to read another file. The `classes` stay.
    KEEL_NOINLINE KEEL_API void clear() noexcept;

    // Objects.

    KEEL_NOINLINE KEEL_API bool get_ref(const type_info& expected, object_ptr& handle) override;
    KEEL_NOINLINE KEEL_API bool get_weak(const type_info& expected, weak_ptr& handle) override;

    /// Reads a handle's id, and moves its entry on to at least the stage `least`. For an empty
    /// handle, `found` is not changed.
    [[nodiscard]] bool get_entry(entry*& found, stage least) {
        object_id id = 0;
        if (!get(id)) {
            return false;
        }
        if (id == 0) {
            return true;
        }
        if (id > objects.size() || objects[id - 1].reached == stage::vacant) {
            return fail_damaged("a handle names an object that is not in the file");
        }
        found = &objects[id - 1];
        found->reached = found->reached < least ? least : found->reached;
        return true;
    }

    /// Creates an entry's object. Its class must have a codec.
    [[nodiscard]] bool create(entry& place) {
        return classes[place.class_index].is_watched ? children->create(place) : construct(place);
    }

    /// Calls the constructor of the entry's class.
    [[nodiscard]] bool construct(entry& place) {
        const class_codec& codec = *classes[place.class_index].codec;
        if (!codec.lacks(*context).empty()) [[unlikely]] {
            return fail_service(codec);
        }
        place.target = codec.create(codec, *context, bulk);
        return true;
    }

    /// The class of the object that the next handle names. Null if there is none.
    [[nodiscard]] KEEL_API const type_info* class_of_next_handle() const noexcept;

    // Shared arrays.

    /// Reads a handle to a shared array. Its first mention calls `read_elements`.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool get_array(array_ptr& block,
                                                        const type_identity& element,
                                                        const plan* how,
                                                        elements_reader read_elements);

    /// Reads a shared array into a container of another kind. `read` gets the number of elements.
    [[nodiscard]] KEEL_COLD KEEL_API bool copy_array(function_ref<bool(std::size_t count)> read);

    /// Reads and checks the mark that a shared array starts with.
    [[nodiscard]] KEEL_API bool get_array_mark(std::size_t& mark);

    /// Numbers an array whose last element has been read. An array inside one that is being read
    /// again already has a number, so this copy of it gets none.
    KEEL_NOINLINE KEEL_API std::size_t add_array(array_entry read);

    /// Records that the array owns what `owners` has noted since the mark `noted`, and that the
    /// value being read owns the array.
    KEEL_API void own_array(std::size_t number, std::size_t noted);

    /// Goes back to read an array's elements again, until `resume(later)`.
    [[nodiscard]] KEEL_API bool revisit(const array_entry& earlier, file_bytes& later);

    void resume(file_bytes later) noexcept {
        look_at(later);
        --revisits_;
    }

    /// Where objects' memory comes from in a large load.
    slabs* bulk = nullptr;
    /// Null unless the load shares its arrays with earlier ones.
    array_pool_user* pool = nullptr;
    vector<saved_class> classes;
    /// The first has id 1.
    vector<entry> objects;
    vector<array_entry> arrays;
    number_pool array_numbers;
    ownership owners;
    spare_counts counts;
    /// If the bytes stayed in memory: the assets' handles.
    slice<const written_asset> assets;

private:
    /// Either `ref_target` or `weak_target`.
    using target_cache = const type_info* saved_class::*;

    /// Checks the class of a handle's object, and creates the object if need be.
    KEEL_ALWAYS_INLINE bool make_ready(entry& found, const type_info& expected, target_cache last);

    /// The check, when the cache does not answer it.
    KEEL_NOINLINE inline bool check_class(const entry& found, const type_info& expected,
                                          target_cache last);

    /// For a weak handle that has no object.
    KEEL_NOINLINE inline bool set_absent(weak_ptr& handle);
    KEEL_COLD inline bool fail_revisit();

    KEEL_COLD KEEL_API bool fail_class(const entry& found, const type_info& type,
                                       const type_info& expected);
    KEEL_COLD KEEL_API bool fail_service(const class_codec& codec);

    file_bytes body_;
    /// How many calls of `revisit` await their `resume`.
    std::size_t revisits_ = 0;
    progress_listener listener_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/decoder.ipp>
#endif
