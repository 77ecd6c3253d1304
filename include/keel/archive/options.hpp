#pragma once

// The options of a save or a load.

#include <keel/codec/binary.hpp>
#include <keel/codec/limits.hpp>
#include <keel/core/config.hpp>
#include <keel/io/common_options.hpp>
#include <keel/match/report.hpp>
#include <keel/match/unknown.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI {

/// Whether a binary file holds its objects' persistent ids. A text file always does.
enum class ids {
    kept, ///< Only if some object's id came from a file or an importer, or has gone to a file;
          ///< or if the graph holds a link.
    all,  ///< Always. Objects that have no id are given one.
    none, ///< Never.
};

/// How a file holds the instances of prefabs.
enum class prefabs {
    linked, ///< As a prefab's key and the overrides. The file has ids, whatever `ids` says.
    baked,  ///< In full, as ordinary objects with the same ids.
};

/// The last argument of `save` and `to_bytes`.
struct save_options {
    /// Whether a binary file holds its objects' persistent ids.
    keel::ids ids = keel::ids::kept;
    /// How deep and how large the data may be. Data past a limit gives an error.
    keel::limits limits = {};
    /// Is told how far the save has come, and can cancel it.
    progress_function progress = {};
    /// For a `writer`: it remembers what it sends from the start, so that even the first
    /// `resend_changes` sends only what has changed. A save ignores it.
    bool track_changes = false;
    /// Whether instances are saved as links to their prefabs, or in full.
    keel::prefabs prefabs = keel::prefabs::linked;
    /// A `weak` that leads into another placed file cannot be saved, so the save fails and names
    /// it. With this list, it is saved as empty, and a line that names it is appended here.
    std::vector<std::string>* dropped = nullptr;
    /// If only a load can check some value, as with a setter that may refuse, a save to a path
    /// first loads the graph into temporary objects. Turn that off if they must not exist beside
    /// the originals.
    bool trial_load = true;
};

/// The last argument of `load` and `from_bytes`: `{.unknown = keel::unknown::skip}`.
struct load_options {
    /// What to do with a class, a field or a value that the program does not have.
    keel::unknown unknown = keel::unknown::error;
    /// If not null, receives what was skipped, kept or out of range. A failed load leaves it empty.
    load_report* report = nullptr;
    /// The services that constructors and codecs may ask for.
    load_context context = {};
    /// How deep and how large the data may be. Data past a limit gives an error.
    keel::limits limits = {};
    /// Is told how far the load has come, and can cancel it.
    progress_function progress = {};
};

namespace detail {

inline constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30U;

/// The bytes that a load may allocate for a message of this size.
KEEL_API std::uint64_t memory_limit(const limits& given, std::uint64_t size) noexcept;

/// That memory, and the work that such a load may do.
KEEL_API load_budget budget_for(const limits& given, std::uint64_t size) noexcept;

/// Empties the report, so that it holds nothing stale if a load fails before it starts to read.
KEEL_API void clear_report(const load_options& options) noexcept;

} // namespace detail
} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/archive/options.ipp>
#endif
