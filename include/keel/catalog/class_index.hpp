#pragma once

#include <keel/catalog/class_info.hpp>
#include <keel/catalog/name_cache.hpp>
#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/result.hpp>
#include <keel/core/runtime.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/type_info.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// An address that stands for one `class_index`. Whoever holds a count of it knows that no later
/// index can have the same one, and keeps nothing else alive.
class index_token {
public:
    friend void keel_retain(index_token& token) noexcept {
        token.owners_.fetch_add(1, std::memory_order_relaxed);
    }

    friend void keel_release(index_token& token) noexcept {
        if (token.owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            delete &token;
        }
    }

private:
    std::atomic<std::size_t> owners_{1};
};

/// Two catalogs with equal versions have the same classes. All empty ones have the default.
struct catalog_version {
    index_token* token = nullptr;
    std::uint64_t changes = 0;

    bool operator==(const catalog_version&) const = default;
};

/// The state of a `catalog`: its own classes, sorted for look-up, and its joins. The catalog owns
/// it together with each reader, writer or cache that was made from the catalog.
///
/// After `a.join(b)`, `b` is one of the indices that `a` has *joined*, and `a` is a *host* of `b`.
/// A host owns a count of each index that it has joined.
class class_index {
public:
    using handle = counted_ptr<class_index>;

    /// `own` is constant data of the module `home`. When that is unloaded, the index parts from its
    /// hosts and loses those classes, even if something still owns it.
    KEEL_COLD KEEL_NOINLINE KEEL_API static handle make(slice<const class_info* const> own,
                                                        code_module& home);

    class_index(const class_index&) = delete;
    class_index& operator=(const class_index&) = delete;

    /// Another index with the same classes, which has joined the same indices.
    [[nodiscard]] KEEL_API handle copy() const;

    // These do the work of the `catalog` functions with the same names.
    // The first three recurse, and GCC would inline them into themselves many times.
    [[nodiscard]] KEEL_NOINLINE KEEL_API const class_info*
    find(std::string_view name) const noexcept;
    [[nodiscard]] KEEL_NOINLINE KEEL_API const class_info*
    find(const type_info& type) const noexcept;
    [[nodiscard]] KEEL_NOINLINE KEEL_API const class_info*
    find_saved(std::string_view name) const noexcept;
    [[nodiscard]] KEEL_API vector<const class_info*> classes() const;
    KEEL_NOINLINE KEEL_API result<void> join(class_index& other);
    KEEL_COLD KEEL_NOINLINE KEEL_API void part(class_index& other) noexcept;

    [[nodiscard]] catalog_version version() const noexcept {
        return own_.empty() && joined_.empty() ? catalog_version{}
                                               : catalog_version{token_.get(), changes_};
    }

    /// Parts from every host.
    KEEL_API void leave_hosts() noexcept;

    /// What look-ups by name have found.
    known_names names;

    friend void keel_retain(class_index& index) noexcept {
        index.owners_.fetch_add(1, std::memory_order_relaxed);
    }

    friend void keel_release(class_index& index) noexcept { index.release(); }

private:
    struct named_class {
        std::string_view name;
        const class_info* info;
    };

    struct numbered_class {
        std::uint64_t id;
        const class_info* info;
    };

    /// The module that made the index. A copy has the same origin, whichever module makes it, so
    /// that it refers to the code of no other module. All are null once the module is unloaded.
    struct origin {
        code_module* home = nullptr;
        runtime* services = nullptr;
        /// That module's `forget_classes`.
        module_links::unload_callback on_unload = nullptr;
        /// The macros that it was built with, in words. An index has one layout in every mode, so
        /// any module can read this.
        const char* mode = nullptr;
    };

    KEEL_COLD KEEL_API class_index(slice<const class_info* const> own, const origin& from);
    KEEL_COLD KEEL_API ~class_index();

    KEEL_NOINLINE KEEL_API void release() noexcept;

    /// The unload callback. `index` is a `class_index`.
    KEEL_COLD KEEL_API static void forget_classes(void* index) noexcept;

    /// A binary search. Null if the name is not there.
    KEEL_API static const class_info* search(const vector<named_class>& sorted,
                                             std::string_view name) noexcept;

    /// A class other than `type` that has this name, here or in any host. Null if there is none.
    [[nodiscard]] KEEL_API const class_info* find_clash(std::string_view name,
                                                        const type_info& type) const noexcept;

    /// Whether `other` is this index, or one that it has joined, directly or not.
    [[nodiscard]] KEEL_API bool includes(const class_index& other) const noexcept;

    /// Joins without any check.
    KEEL_API void link(class_index& other);

    /// Gives a new version to this index and to all that have joined it, directly or not, and
    /// clears their `names`.
    KEEL_NOINLINE KEEL_API void note_change() noexcept;

    /// Atomic in every build, because threads may share a catalog even when they share no object.
    std::atomic<std::size_t> owners_{1};
    slice<const class_info* const> own_;
    vector<named_class> by_name_;
    vector<named_class> by_former_name_;
    vector<numbered_class> by_id_;
    vector<handle> joined_;
    vector<class_index*> hosts_;
    origin origin_;
    module_links unloading_;
    counted_ptr<index_token> token_ = make_counted<index_token>();
    std::uint64_t changes_ = 0;
};

/// The error for a class that a catalog lacks.
KEEL_COLD KEEL_API error not_in_catalog(std::string_view name);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/catalog/class_index.ipp>
#endif
