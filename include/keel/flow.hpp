#pragma once

// Game logic as graphs of nodes and wires, on a clock.

#include <keel/flow/actions.hpp>
#include <keel/flow/data.hpp>
#include <keel/flow/errors.hpp>
#include <keel/flow/events.hpp>
#include <keel/flow/extent.hpp>
#include <keel/flow/file_value.hpp>
#include <keel/flow/game_time.hpp>
#include <keel/flow/graph.hpp>
#include <keel/flow/host.hpp>
#include <keel/flow/instances.hpp>
#include <keel/flow/node.hpp>
#include <keel/flow/operations.hpp>
#include <keel/flow/ports.hpp>
#include <keel/flow/rings.hpp>
#include <keel/flow/routing.hpp>
#include <keel/flow/run_services.hpp>
#include <keel/flow/runner.hpp>
#include <keel/flow/running_task.hpp>
#include <keel/flow/saved_run.hpp>
#include <keel/flow/saved_value.hpp>
#include <keel/flow/steps.hpp>
#include <keel/flow/subgraph.hpp>
#include <keel/flow/task.hpp>
#include <keel/flow/timeline.hpp>
#include <keel/flow/timing.hpp>
#include <keel/flow/trace.hpp>
#include <keel/flow/types.hpp>
#include <keel/flow/validation.hpp>
#include <keel/flow/value_codec.hpp>
#include <keel/flow/value_reader.hpp>
#include <keel/resource.hpp>
