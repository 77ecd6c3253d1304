#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function.hpp>
#include <keel/imgui/widgets.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/patch/history.hpp>

#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::imgui {

/// The last argument of `inspect`, and of a panel's or an outliner's `draw`. Nothing here is kept
/// after the call.
struct options {
    /// Records each edit as one undo step.
    keel::history* history = nullptr;
    /// Your own widgets for some types and attributes.
    const keel::imgui::widgets* widgets = nullptr;
    /// A handle's picker lists this object, and all that it owns.
    cursor root = {};
    /// What to call an object. The default is its string field `name`. An empty name stands for
    /// the key or the field that holds the object, or for its class.
    std::function<std::string(const cursor& object)> name_of = {};
    /// The keys to offer for an asset. It is called when that list opens.
    std::function<std::vector<std::string>(const cursor& asset)> asset_keys = {};
};

} // namespace keel::inline KEEL_ABI::imgui
