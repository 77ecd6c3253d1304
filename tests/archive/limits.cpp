#include "support/assertion.hpp"
#include "support/memory.hpp"
#include "support/no_leaks.hpp"
#include "support/saving.hpp"
#include "support/scene.hpp"

#include <keel/codec/binary.hpp>
#include <keel/format/crc32c.hpp>
#include <keel/format/frame.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#if defined(KEEL_TEST_SEES_HEAP)
#include <sys/resource.h>
#endif

namespace {

using namespace scene;
using keel::errc;
using keel::make;
using keel::ref;
using keel::shared_array;
using support::bytes_of;
using support::no_leaks;
using support::refused;
using support::require_success;
using support::succeeded;
using support::value_of;

using stage = keel::progress::stage;

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = kibibyte * kibibyte;

/// A fixture with a path in a folder of its own.
class with_folder : public no_leaks {
public:
    with_folder() { std::filesystem::create_directory(folder); }
    ~with_folder() { std::filesystem::remove_all(folder); }

    std::filesystem::path folder = std::filesystem::temp_directory_path() /
                                   ("keel-limits-" + std::to_string(std::random_device{}()));
    std::filesystem::path path = folder / "level.keel";
};

/// About 1 MiB in a file.
ref<Node> large_level() {
    ref<Node> root = make<Node>();
    for (int child = 0; child < 256; ++child) {
        root->add<Node>(std::string(4 * kibibyte, 'x'));
    }
    return root;
}

// Limits.

TEST_CASE_METHOD(with_folder, "a file larger than limits.size is neither saved nor read") {
    const std::string text(1000, 'x');
    const keel::byte_buffer bytes = bytes_of(text);
    const keel::limits exact{.size = bytes.size()};
    const keel::limits less{.size = bytes.size() - 1};
    CHECK(
        refused(keel::save({}, text, path, {.limits = less}), errc::limit_exceeded, "limits.size"));
    CHECK(std::filesystem::is_empty(folder));
    require_success(keel::save({}, text, path, {.limits = exact}));
    CHECK(succeeded(keel::load<std::string>({}, path, {.limits = exact})));

    int reports = 0;
    const keel::load_options options{
        .limits = less, .progress = [&](const keel::progress&) { return ++reports != 0; }};
    CHECK(refused(keel::load<std::string>({}, path, options), errc::limit_exceeded, "level.keel"));
    CHECK(refused(keel::document::load(path, options), errc::limit_exceeded, "limits.size"));
    CHECK(refused(keel::from_bytes<std::string>({}, bytes, options), errc::limit_exceeded, ""));
    CHECK(reports == 0);
}

TEST_CASE("a stream's limits hold for each message") {
    keel::memory_pipe pipe;
    keel::writer out{types(), pipe, {.limits = {.size = 3000}}};
    keel::reader in{types(), pipe, {.limits = {.size = 2000, .memory = 4000}}};
    CHECK(refused(out.write(std::string(3000, 'x')), errc::limit_exceeded, "limits.size"));
    for (int message = 0; message < 10; ++message) {
        require_success(out.write(std::string(1500, 'x')));
        require_success(in.read<std::string>());
    }
    require_success(out.write(std::vector<std::string>(1000)));
    CHECK(refused(in.read<std::vector<std::string>>(), errc::limit_exceeded, "limits.memory"));
    require_success(in.skip());

    require_success(out.write(std::string(2500, 'x')));
    CHECK(refused(in.skip(), errc::limit_exceeded, "limits.size"));
    CHECK(pipe.size() > 2500);
}

struct Chain {
    std::unique_ptr<Chain> next;
};

TEST_CASE("limits.nesting is the same for a save, a load, a document and a skip") {
    Chain chain;
    for (int depth = 1; depth < 10; ++depth) {
        chain = {std::make_unique<Chain>(std::move(chain))};
    }
    const keel::byte_buffer bytes = bytes_of(chain);
    for (const std::size_t nesting : {9U, 10U}) {
        const auto is_right = [&](const keel::detail::outcome& outcome) {
            return nesting == 10 ? succeeded(outcome)
                                 : refused(outcome, errc::limit_exceeded, "more than 9 deep");
        };
        const keel::load_options options{.limits = {.nesting = nesting}};
        keel::memory_pipe pipe;
        require_success(pipe.write(bytes));
        CHECK(is_right(keel::to_bytes({}, chain, {.limits = options.limits})));
        CHECK(is_right(keel::from_bytes<Chain>({}, bytes, options)));
        CHECK(is_right(keel::document::from_bytes(bytes, options)));
        CHECK(is_right(keel::reader{types(), pipe, options}.skip()));
    }
}

/// Whether a load is refused `least` bytes, and half of the heap that it takes, but not much more.
template <class T>
bool is_counted(const T& value, std::size_t least) {
    const keel::byte_buffer bytes = bytes_of(value, types());
    const auto load = [&](std::uint64_t memory) {
        return keel::from_bytes<T>(types(), bytes, {.limits = {.memory = memory}});
    };
    // The value is measured as it is freed, because a load may also keep plans or evict them.
    std::optional<T> loaded = value_of(load(~std::uint64_t{0}));
    const std::size_t with_value = support::heap_in_use();
    loaded.reset();
    const std::size_t taken = with_value - support::heap_in_use();
    return refused(load(least), errc::limit_exceeded, "limits.memory") &&
           refused(load(taken / 2), errc::limit_exceeded, "limits.memory") &&
           succeeded(load(20 * least));
}

TEST_CASE_METHOD(no_leaks, "limits.memory counts objects, strings and each kind of container") {
    constexpr std::size_t count = 2000;
    constexpr std::size_t pointers = count * sizeof(void*);
    std::vector<ref<Node>> nodes;
    std::vector<shared_array<char>> arrays;
    std::vector<std::unique_ptr<std::array<std::string, 4>>> boxes;
    std::map<std::size_t, char> table;
    while (nodes.size() < count) {
        table[nodes.size()] = 'x';
        nodes.push_back(make<Node>());
        arrays.push_back({'x'});
        boxes.push_back(std::make_unique<std::array<std::string, 4>>());
    }
    CHECK(is_counted(nodes, count * sizeof(Node)));
    CHECK(is_counted(arrays, 4 * pointers));
    CHECK(is_counted(boxes, 4 * count * sizeof(std::string)));
    CHECK(is_counted(table, 3 * pointers));
    CHECK(is_counted(std::string(pointers, 'x'), pointers));
    CHECK(is_counted(std::vector<double>(count), count * sizeof(double)));
    CHECK(is_counted(std::list<char>(count), 2 * pointers));
    CHECK(is_counted(std::vector<std::deque<char>>(count), 512 * count));
}

// Small files that claim a great deal.

std::string varint(std::uint64_t value) {
    keel::detail::binary_writer out;
    out.put_varint(value);
    return std::string{support::text_of(out.buffer())};
}

std::string section(char tag, const std::string& contents) {
    return tag + varint(contents.size()) + contents;
}

std::string repeated(std::string_view text, std::size_t times) {
    std::string all;
    for (; times != 0; --times) {
        all += text;
    }
    return all;
}

/// A file with right checksums around this body and these tables.
keel::byte_buffer sealed(const std::string& body, const std::string& tables) {
    keel::byte_buffer file;
    static_cast<void>(file.extend(keel::detail::header_size));
    file.append(body.data(), body.size());
    file.append(tables.data(), tables.size());
    keel::detail::seal_frame(file, file.size() - tables.size());
    return file;
}

/// A file whose root is a struct with one field, `load`, of this type.
keel::byte_buffer cargo_file(const std::string& type, const std::string& body) {
    return sealed(body, section(1, "\x40\1\4load" + type) + section(2, {'\x40', '\0'}));
}

template <class T>
struct Cargo {
    T load;
};

struct NoCargo {
    int other;
};

/// Whether `work` gives true. Where it can be, it is run in a child process that may take only
/// 64 MiB more of address space.
bool holds_under_a_cap(const std::function<bool()>& work) {
#if defined(KEEL_TEST_SEES_HEAP)
    const support::ending end = support::run_to_its_end([&] {
        rlim_t pages = 0;
        std::ifstream{"/proc/self/statm"} >> pages;
        const rlim_t most = (pages * static_cast<rlim_t>(::getpagesize())) + (64 * mebibyte);
        const rlimit cap{most, most};
        const auto run = [&]() noexcept { return work(); }; // NOLINT(bugprone-exception-escape)
        keel::detail::expects(::setrlimit(RLIMIT_AS, &cap) != 0 || !run(), "it holds");
    });
    return end.message == "it holds";
#else
    return work();
#endif
}

const keel::load_options wary{.unknown = keel::unknown::skip, .limits = {.memory = 16 * mebibyte}};

/// Whether the file is refused as a Cargo<T>, as a document, and when its field is skipped.
template <class T>
bool is_refused_every_way(const keel::byte_buffer& file, keel::load_options options = wary) {
    options.unknown = keel::unknown::skip;
    return holds_under_a_cap([&] {
        return !keel::from_bytes<Cargo<T>>(types(), file, options) &&
               !keel::document::from_bytes(file, options) &&
               !keel::from_bytes<NoCargo>(types(), file, options);
    });
}

using Lists = std::vector<std::vector<std::string>>;

TEST_CASE("counts that a file cannot hold take no memory, whatever the limit") {
    const keel::load_options unlimited{.limits = {.memory = ~std::uint64_t{0}}};
    REQUIRE(succeeded(keel::from_bytes<Cargo<Lists>>({}, cargo_file("\x20\x20\x0C", {'\0'}))));
    for (const unsigned bits : {28U, 32U, 40U, 61U, 63U}) {
        CAPTURE(bits);
        const std::string count = varint(std::uint64_t{1} << bits) + "some more";
        CHECK(is_refused_every_way<std::string>(cargo_file("\x0C", count), unlimited));
        CHECK(is_refused_every_way<std::vector<double>>(cargo_file("\x20\x0B", count), unlimited));
        CHECK(is_refused_every_way<Lists>(cargo_file("\x20\x20\x0C", "\1" + count), unlimited));
        CHECK(is_refused_every_way<std::map<std::size_t, char>>(cargo_file("\x22\x09\6", count),
                                                                unlimited));
        CHECK(is_refused_every_way<shared_array<char>>(cargo_file("\x26\6", "\1" + count),
                                                       unlimited));
    }
}

TEST_CASE("types that claim a great deal are refused in little memory") {
    const std::string huge = varint(std::uint64_t{1} << 31U);
    const std::string zeros(100 * kibibyte, '\0');
    for (const std::string& type : {
             "\x21" + huge + "\x0C",                       // an array of strings
             repeated("\x21" + huge, 3) + "\x0B",          // one whose size wraps
             repeated("\x21" + varint(50'000), 99) + "\1", // arrays that each would fit
             "\x24" + huge,                                // a tuple
             "\x25" + huge,                                // a variant
             repeated("\x20", 100'000) + "\1",             // lists of lists
             std::string{'\x40', '\0'},                    // a struct inside itself
         }) {
        CAPTURE(support::hex_of(std::as_bytes(std::span{type}.first(2))));
        CHECK(is_refused_every_way<Lists>(cargo_file(type, zeros)));
    }
    // Each list claims the rest of the file.
    CHECK(is_refused_every_way<Lists>(
        cargo_file(repeated("\x20", 100) + "\x0C", repeated(varint(zeros.size()), 100) + zeros)));
}

TEST_CASE("a small file that would truly fill the memory stops at the limit") {
    using Slots = std::vector<std::optional<std::array<char, 100 * kibibyte>>>;
    const keel::byte_buffer slots = cargo_file("\x20\x23\x21" + varint(100 * kibibyte) + "\6",
                                               varint(20'000) + std::string(20'000, '\0'));
    CHECK(holds_under_a_cap([&] { // 2 GB, against the default
        return refused(keel::from_bytes<Cargo<Slots>>({}, slots), errc::limit_exceeded, "memory");
    }));

    // A hundred values for each byte.
    const keel::byte_buffer tuples = cargo_file("\x20" + repeated("\x24\1", 100) + "\1",
                                                varint(100'000) + std::string(100'000, '\0'));
    CHECK(holds_under_a_cap([&] {
        return refused(keel::document::from_bytes(tuples, wary), errc::limit_exceeded, "memory");
    }));

    // Arrays of one byte, which must be remembered even when they are skipped.
    const keel::byte_buffer arrays =
        cargo_file("\x20\x26\6", varint(2'000'000) + repeated("\1\1x", 2'000'000));
    CHECK(is_refused_every_way<std::vector<shared_array<char>>>(arrays));
}

TEST_CASE("a reader takes room as bytes come, not as a header claims") {
    keel::byte_buffer start = bytes_of(std::string(1000, 'x'));
    keel::detail::store_number(&start[12], std::uint64_t{1} << 30U);
    keel::detail::store_number(&start[28], keel::detail::crc32c({start.data(), 28}));
    keel::memory_pipe pipe;
    require_success(pipe.write(start));
    CHECK(holds_under_a_cap(
        [&] { return refused(keel::reader{types(), pipe}.skip(), errc::partial_message, ""); }));
}

TEST_CASE_METHOD(no_leaks, "sorting does not copy an array for each entry that shares it") {
    const shared_array<char> large(mebibyte, [](std::size_t) { return 'x'; });
    std::map<ref<Node>, shared_array<char>> table;
    while (table.size() < 500) {
        const ref<Node> key = make<Node>();
        key->name = std::to_string(table.size());
        table[key] = large;
    }
    CHECK(holds_under_a_cap([&] { return keel::to_bytes(types(), table).has_value(); }));
}

// Progress.

/// Checks the reports of two stages, and gives their totals.
std::pair<std::uint64_t, std::uint64_t> check_stages(const std::vector<keel::progress>& reports,
                                                     stage first, stage second) {
    std::map<stage, keel::progress> last;
    for (const keel::progress& now : reports) {
        CHECK(now.step == (last.contains(second) || now.step != first ? second : first));
        CHECK(now.done >= last[now.step].done);
        CHECK(now.done - last[now.step].done < 270 * kibibyte);
        CHECK((now.step == stage::encoding ? now.total == 0 || now.total == now.done
                                           : now.done <= now.total));
        last[now.step] = now;
    }
    CHECK(reports.size() <= 12);
    CHECK(last[first].done == last[first].total);
    CHECK(last[second].done == last[second].total);
    return {last[first].total, last[second].total};
}

TEST_CASE_METHOD(with_folder, "progress comes about every 256 KiB, and at the end of each stage") {
    std::vector<keel::progress> reports;
    const auto listen = [&](const keel::progress& now) { return reports.push_back(now), true; };
    require_success(keel::save(types(), large_level(), path, {.progress = listen}));
    const std::uint64_t size = std::filesystem::file_size(path);
    CHECK(check_stages(reports, stage::encoding, stage::writing) == std::pair{size, size});

    for (const bool is_typed : {true, false}) {
        reports.clear();
        CHECK((is_typed ? succeeded(keel::load<ref<Node>>(types(), path, {.progress = listen}))
                        : succeeded(keel::document::load(path, {.progress = listen}))));
        const auto [read, decoded] = check_stages(reports, stage::reading, stage::decoding);
        CHECK(read == size);
        CHECK(decoded > mebibyte);
    }
}

/// Cancels `call` at its first report, then at its second, and so on until it finishes. Gives the
/// number of reports.
int cancel_at_each_report(
    const std::function<keel::result<void>(const keel::progress_function&)>& call,
    const std::function<void()>& check_unchanged) {
    for (int stop = 1;; ++stop) {
        CAPTURE(stop);
        int reports = 0;
        const keel::result<void> outcome =
            call([&](const keel::progress&) { return ++reports != stop; });
        if (reports < stop) {
            require_success(outcome);
            return reports;
        }
        CHECK(refused(outcome, errc::cancelled, "cancelled"));
        CHECK(reports == stop);
        check_unchanged();
    }
}

TEST_CASE_METHOD(with_folder, "a save that is cancelled at any report leaves the old file alone") {
    require_success(keel::save({}, std::string{"old"}, path));
    const ref<Node> level = large_level();
    const auto save = [&](const keel::progress_function& listen) {
        return keel::save(types(), level, path, {.progress = listen});
    };
    const auto check_unchanged = [&] {
        CHECK(value_of(keel::load<std::string>({}, path)) == "old");
        CHECK(std::distance(std::filesystem::directory_iterator{folder}, {}) == 1);
    };
    CHECK(cancel_at_each_report(save, check_unchanged) >= 10);
}

TEST_CASE_METHOD(with_folder, "a load that is cancelled at any report frees all, rings included") {
    const ref<Node> level = large_level();
    keel::cast<Node>(level->children.back())->children = {level};
    require_success(keel::save(types(), level, path));
    level->children.clear();
    const auto load = [&](const keel::progress_function& listen) {
        return keel::load<ref<Node>>(types(), path, {.progress = listen})
            .transform([](const ref<Node>& root) { root->children.clear(); });
    };
    const auto open = [&](const keel::progress_function& listen) {
        return keel::document::load(path, {.progress = listen})
            .transform([](const keel::document&) {});
    };
    CHECK(cancel_at_each_report(load, [&] { CHECK(alive() == 1); }) >= 10);
    CHECK(cancel_at_each_report(open, [&] { CHECK(alive() == 1); }) >= 10);
}

TEST_CASE("a long container of values reports as it goes, and can be cancelled") {
    std::set<std::string> words;
    while (words.size() < 256) {
        words.insert(std::string(4 * kibibyte, 'x') + std::to_string(words.size()));
    }
    const keel::byte_buffer bytes = bytes_of(words);
    const auto save = [&](const keel::progress_function& listen) {
        return keel::to_bytes({}, words, {.progress = listen})
            .transform([](const keel::byte_buffer&) {});
    };
    const auto load = [&](const keel::progress_function& listen) {
        return keel::from_bytes<std::vector<std::string>>({}, bytes, {.progress = listen})
            .transform([](const std::vector<std::string>&) {});
    };
    CHECK(cancel_at_each_report(save, [] {}) >= 5);
    CHECK(cancel_at_each_report(load, [] {}) >= 5);
}

TEST_CASE("keys that were made to collide are refused, and as many ordinary ones are not") {
    constexpr std::int64_t count = 20'000;
    std::unordered_set<std::int64_t> sized;
    sized.reserve(count);
    std::vector<std::int64_t> colliding;
    std::vector<std::int64_t> ordinary;
    for (std::int64_t index = 0; index < count; ++index) {
        colliding.push_back(index * static_cast<std::int64_t>(sized.bucket_count()));
        ordinary.push_back(index * 4096);
    }
    using keys = std::unordered_set<std::int64_t>;
    CHECK(support::refused(support::load_as<keys>(colliding), keel::errc::limit_exceeded,
                           "far more work"));
    CHECK(support::value_of(support::load_as<keys>(ordinary)).size() == count);

    using repeating_keys = std::unordered_multiset<std::int64_t>;
    CHECK(support::refused(support::load_as<repeating_keys>(colliding), keel::errc::limit_exceeded,
                           "far more work"));
    const std::vector<std::int64_t> repeats(count, 7);
    CHECK(support::value_of(support::load_as<repeating_keys>(repeats)).size() == count);
}

// What only a load can check.

/// Its decode takes a handle, and refuses an empty one.
struct Leash {
    ref<keel::any_object> held;

    friend constexpr auto describe(keel::tag<Leash>) {
        return keel::codec([](const Leash& leash) { return leash.held; },
                           [](ref<keel::any_object> saved) -> keel::result<Leash> {
                               if (!saved) {
                                   return keel::error{keel::errc::bad_value, "it holds nothing"};
                               }
                               return Leash{std::move(saved)};
                           });
    }
};

class Keeper : public keel::object<Keeper> {
public:
    keel::result<void> set_health(int next) {
        if (next < 0) {
            return keel::error{keel::errc::bad_value, "health is negative"};
        }
        health = next;
        return {};
    }
    void on_loaded() override { ++hooks; }

    inline static int hooks = 0;
    int health = 1;
    ref<Keeper> partner;
    std::vector<Leash> leashes;
    std::set<int, bool (*)(int, int)> keys;

    friend constexpr auto describe(keel::tag<Keeper>) {
        return keel::members(
            keel::member<&Keeper::partner>(), keel::member<&Keeper::leashes>(),
            keel::member<&Keeper::keys>(),
            keel::property(
                "health", [](const Keeper& keeper) { return keeper.health; }, &Keeper::set_health));
    }
};

TEST_CASE_METHOD(with_folder, "a file that a load would refuse never replaces a good one") {
    const keel::catalog keepers{keel::registry<Keeper>{}};
    const ref<Keeper> keeper = make<Keeper>();
    keeper->partner = keeper;
    keeper->health = 7;
    support::require_success(keel::save(keepers, keeper, path));
    CHECK(alive() == 1);
    CHECK(Keeper::hooks == 0);

    keeper->health = -1;
    CHECK(support::refused(keel::save(keepers, keeper, path), keel::errc::bad_value,
                           "Keeper.health: a load would refuse the file: health is negative"));
    keeper->health = 8;
    keeper->leashes.emplace_back();
    CHECK(support::refused(keel::save(keepers, keeper, path), keel::errc::bad_value, "nothing"));
    keeper->leashes.clear();
    keeper->keys = {{1, 2}, +[](int left, int right) { return left < right; }};
    CHECK(support::refused(keel::save(keepers, keeper, path), keel::errc::cannot_create, "null"));
    CHECK(support::succeeded(
        keel::save(keepers, keeper, folder / "unchecked.keel", {.trial_load = false})));

    const ref<Keeper> copy = support::value_of(keel::load<ref<Keeper>>(keepers, path));
    CHECK(copy->health == 7);
    copy->partner = keeper->partner = nullptr;
}

/// Its setter reads the asset.
struct Banner {
    keel::asset<std::string> text;

    friend constexpr auto describe(keel::tag<Banner>) {
        return keel::property(
            "text", [](const Banner& banner) { return banner.text; },
            [](Banner& banner, keel::asset<std::string> next) -> keel::result<void> {
                if (!next.ready()) {
                    return keel::error{keel::errc::bad_value, "it has no text"};
                }
                banner.text = std::move(next);
                return {};
            });
    }
};

/// Only a load with an `int` in its context can make one.
struct Serial {
    int number = 0;

    friend constexpr auto describe(keel::tag<Serial>) {
        return keel::members(keel::constructor([](const int& first) { return Serial{first}; }),
                             keel::member<&Serial::number>());
    }
};

TEST_CASE_METHOD(with_folder, "a save is not refused for want of the load's cache or services") {
    std::ofstream{folder / "motto.txt"} << "onward";
    keel::asset_cache cache{{}};
    cache.mount(support::value_of(keel::folder::open(folder)));
    cache.add_loader<std::string>([](std::span<const std::byte>) { return std::string{"text"}; });
    CHECK(support::succeeded(keel::save({}, Banner{cache.get<std::string>("motto.txt")}, path)));
    CHECK(support::refused(keel::save({}, Banner{}, path), keel::errc::bad_value, "no text"));

    const Banner good{cache.get<std::string>("motto.txt")};
    CHECK(support::succeeded(keel::save({}, std::pair{good, std::vector<Serial>(2)}, path)));
}

} // namespace
