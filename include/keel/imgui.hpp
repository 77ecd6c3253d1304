#pragma once

// A property panel and an outliner for Dear ImGui. See docs/imgui.md.

#include <keel/imgui/dragged_objects.hpp>
#include <keel/imgui/options.hpp>
#include <keel/imgui/outliner.hpp>
#include <keel/imgui/panel.hpp>
#include <keel/imgui/widgets.hpp>
#include <keel/keel.hpp>
