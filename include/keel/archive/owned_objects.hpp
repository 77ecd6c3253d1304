#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/stack.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/datum_view.hpp>
#include <keel/format/kept.hpp>
#include <keel/object/ref.hpp>
#include <keel/value/inspector.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A handle that was found inside an object.
struct owning_edge {
    /// Where it is in the object: `.children[0]`.
    std::string path;
    object_ptr target;
    /// A getter or a codec gave it, and may have made it from a plain pointer.
    bool is_computed = false;
    /// It is in a shared array that an earlier object has too, so it is not a further count.
    bool is_repeat = false;
    /// It is a `weak`. Those are found only if the finder was made for them.
    bool is_weak = false;
    /// It is in a transient member, which a class's `unlink` does not empty.
    bool is_transient = false;
};

/// Finds the refs in an object's described fields and kept data. It does not follow them.
class owned_finder {
public:
    /// Asks for weak handles too, and leaves the paths empty.
    struct for_counting {};

    /// Asks for weak handles too, with the paths.
    struct for_weak_handles {};

    /// Asks only for the refs that end with the object, and leaves the paths empty.
    struct for_stored_refs {};

    owned_finder(const catalog& types, for_stored_refs) noexcept
        : types_(types), only_stored_(true) {}
    explicit owned_finder(const catalog& types) noexcept
        : types_(types), element_text_(&element_text) {}
    owned_finder(const catalog& types, for_counting) noexcept : types_(types), finds_weak_(true) {}
    owned_finder(const catalog& types, for_weak_handles) noexcept
        : types_(types), element_text_(&element_text), finds_weak_(true) {}

    KEEL_API vector<owning_edge> find(const any_object& owner);

    /// The same for a value that is not an object.
    KEEL_API vector<owning_edge> find(part item);

    /// Drops what it remembers of types.
    void forget_types() { may_own_.clear(); }

    /// Forgets the arrays that it has searched, and any type that may be unloaded.
    void end_file() noexcept {
        arrays_.clear();
        pass_ = 0;
        if (has_met_plugin_) {
            has_met_plugin_ = false;
            may_own_.clear();
        }
    }

private:
    /// Starts a call of `find`. The last one may have run on another stack, so the gauge is reset.
    void begin_pass() noexcept {
        ++pass_;
        stack_ = {};
    }

    /// Whether a value of the type could hold a handle that is wanted. The answer is remembered.
    KEEL_NOINLINE inline bool may_own(const shape& type);

    KEEL_NOINLINE inline void search(inspector& look, part item, bool is_computed,
                                     std::size_t depth);
    KEEL_NOINLINE inline void search_fields(inspector& look, part whole, bool is_computed,
                                            std::size_t depth);
    KEEL_COLD inline void search_kept(const kept_data& kept);
    KEEL_COLD inline void search_datum(datum_view value, std::size_t depth);

    /// Searches what a getter or a codec gives, twice. A ref counts only if it is the same both
    /// times, so that it was not just made, and if no weak handle was locked to get it.
    KEEL_COLD inline void search_twice(function_ref<void()> search_once);

    /// False if this object's search has been through the shared array with these elements already.
    /// Otherwise it sets `is_repeat_`, which the caller must restore.
    KEEL_NOINLINE inline bool enter_array(const void* elements);

    KEEL_COLD KEEL_NOINLINE inline void add(any_object* target, bool is_computed,
                                            bool is_weak = false);

    /// These add a step to the path, and return the length to cut it back to.
    KEEL_NOINLINE inline std::size_t enter_field(std::string_view name);
    KEEL_NOINLINE inline std::size_t enter_element(type_code code, const vector<part>& parts,
                                                   std::size_t index);
    KEEL_NOINLINE inline void leave(std::size_t length);

    /// `[3]` or `[key]`, or nothing for a type that holds a single value.
    KEEL_API static std::string element_text(type_code code, const vector<part>& parts,
                                             std::size_t index);

    const catalog& types_;
    /// Null if no paths are wanted. It is a pointer so that a program that only loads does not
    /// contain the code that prints keys.
    decltype(&element_text) element_text_ = nullptr;
    bool finds_weak_ = false;
    bool only_stored_ = false;
    std::string path_;
    vector<owning_edge> found_;
    /// Counts a file's calls to `find`. `arrays_` has the last one that searched each shared array.
    std::uint32_t pass_ = 0;
    address_map arrays_;
    bool is_repeat_ = false;
    address_map may_own_;
    /// Whether `may_own_` has a type of another module that may be unloaded.
    bool has_met_plugin_ = false;
    stack_gauge stack_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/owned_objects.ipp>
#endif
