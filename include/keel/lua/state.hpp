#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/lua/options.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::lua {

/// Gives a Lua state every class of the catalog, and the global table `keel`. The state shares the
/// catalog, which may be a temporary. Closing the state releases its objects and connections.
///
/// It raises no Lua error. If it fails, it tells `options::on_error` why and returns false.
KEEL_API bool open(lua_State* state, const catalog& types, const options& settings = {});

/// Owns a new Lua state that `open` has prepared. It has the standard libraries, except for the
/// parts that reach outside the state: `io`, `package`, `debug`, `dofile`, `loadfile`, precompiled
/// code, and all of `os` but its clocks.
class state {
public:
    /// If that fails, it tells `options::on_error` why and converts to null.
    KEEL_API explicit state(const catalog& types, const options& settings = {});

    state(state&& other) noexcept : owned_(std::exchange(other.owned_, nullptr)) {}
    state& operator=(state other) noexcept {
        std::swap(owned_, other.owned_);
        return *this;
    }
    /// If a script is running, it loses all objects at once, and the state closes when it returns.
    KEEL_API ~state();

    /// Lets it be passed to Lua's own functions. It still owns the state, so do not close that.
    operator lua_State*() const noexcept { return owned_; }

private:
    explicit state(lua_State* made) noexcept : owned_(made) {}

    lua_State* owned_;
};

} // namespace keel::inline KEEL_ABI::lua

#if KEEL_INCLUDE_BODIES
#include <keel/lua/state.ipp>
#endif
