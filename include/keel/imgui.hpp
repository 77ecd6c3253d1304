#pragma once

// An inspector for every described class. keel.hpp leaves this out, because it needs Dear ImGui.
