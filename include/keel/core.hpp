#pragma once

// Results, errors and the assertion handler, and the small tools that every layer uses.

#include <keel/core/address.hpp>
#include <keel/core/assertion.hpp>
#include <keel/core/attempt.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/error.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/memory.hpp>
#include <keel/core/names.hpp>
#include <keel/core/nearest.hpp>
#include <keel/core/number.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/result.hpp>
#include <keel/core/signature.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/core/stack.hpp>
#include <keel/core/stack_bounds.hpp>
#include <keel/core/temporary.hpp>
#include <keel/core/text.hpp>
#include <keel/core/type_list.hpp>
