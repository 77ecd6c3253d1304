#pragma once

#include <keel/codec/all_codecs.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/temporary.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

class decoder;
class module_links;
struct kept_value;

/// Where a loaded value goes, without its C++ type, so that the loader need not be a template.
/// Either `type`, `place` and `read` are set, or `kept`. With neither, the value is passed over.
struct root_target {
    const shape* type = nullptr;
    void* place = nullptr;
    /// Constructs the value in `place`, and reads it.
    bool (*read)(codec_input& in, void* place, const plan* how) = nullptr;
    /// If not null, it destroys the value in `place`, when the load fails or starts again.
    void (*discard)(void* place) = nullptr;
    /// A document's value.
    kept_value* kept = nullptr;
    /// If not null, a load that succeeds adds the bytes that it counted against `limits::memory`.
    std::uint64_t* memory = nullptr;
    /// If not null, the load of a file uses it to pin the modules of the types that it reads.
    module_links* pins = nullptr;

    /// Is told whether the objects have ids from the file, or there are none.
    using inspection = function_ref<void(bool has_ids)>;
    /// If not null, a load calls this in place of the hooks, and then frees its objects again.
    const inspection* inspect = nullptr;
    /// If not null, a load calls this once the objects have their values and ids, before all hooks.
    const function_ref<void(const decoder&)>* prepare = nullptr;

    template <class T>
    static root_target of(temporary<T>& value) noexcept {
        static_assert(require_own_order<T>());
        return {&shape_of<T>(), &value, &read_root<T>,
                [](void* holder) { static_cast<temporary<T>*>(holder)->reset(); }};
    }

private:
    template <class T>
    static bool read_root(codec_input& in, void* holder, const plan* how) {
        return read_in_place<T>(in, how, [&](auto&&... arguments) -> T& {
            T& made = static_cast<temporary<T>*>(holder)->emplace(
                std::forward<decltype(arguments)>(arguments)...);
            if constexpr (can_own<T>() && family_of<T>() != family::ref) {
                in.children->meet_root(part_for(made));
            }
            return made;
        });
    }
};

/// Calls `load` with a `root_target` for a T, and returns the T that it has read, or its error.
template <class T, class Load>
result<T> loaded_value(Load load) {
    temporary<T> value;
    const result<void> loaded = load(root_target::of<T>(value));
    if (!loaded || !value) {
        return loaded.error();
    }
    return std::move(*value);
}

} // namespace keel::inline KEEL_ABI::detail
