#pragma once

// Signals, connections, receivers and queues.

#include <keel/signal/connection.hpp>
#include <keel/signal/deferred.hpp>
#include <keel/signal/forwarder.hpp>
#include <keel/signal/mailbox.hpp>
#include <keel/signal/queue.hpp>
#include <keel/signal/queued_argument.hpp>
#include <keel/signal/receiver.hpp>
#include <keel/signal/signal.hpp>
#include <keel/signal/slot.hpp>
#include <keel/signal/slot_list.hpp>
#include <keel/signal/target.hpp>
#include <keel/signal/tie.hpp>
#include <keel/signal/watched_call.hpp>
