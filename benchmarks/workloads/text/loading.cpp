// Loads the scene and the records from the text that keel writes for them.

#include "workloads/text/loading.hpp"

#include "harness/row.hpp"
#include "workloads/scene/trials.hpp"

#include <keel/json.hpp>

#include <array>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bench::text {
namespace {

using scene::peak_figure;
using scene::warm_figure;
using bytes = std::span<const std::byte>;

/// A scene to load.
struct scene_file {
    using classes = scene::with_keel<false>;
    using value = scene::root_handle<classes>;

    scene::tree shape;

    [[nodiscard]] value make() const { return scene::builder<classes>::build(shape); }
    static const keel::catalog& types() { return classes::types(); }
    static value read(const std::string& text) { return read_scene_by_hand(text); }
    void check(const value& root) const { scene::checker<classes>::check(shape, root); }
};

/// The records to load.
struct records_file {
    using value = std::vector<values::record>;

    static value make() { return values::make_records(); }
    static keel::catalog types() { return {}; }
    static value read(const std::string& text) { return read_records_by_hand(text); }
    static void check(const value& all) { verify(all == make(), "the load gave other records"); }
};

template <class File>
File::value load_with_keel(std::string_view text) {
    return keel::from_json<typename File::value>(File::types(), text).value();
}

/// Writes a trial's input: how much memory the value takes, and then its text.
template <class File>
void write_input(const File& file, std::FILE* input) {
    const double before = scene::peak_bytes();
    const auto value = file.make();
    const double value_size = scene::peak_bytes() - before;
    const std::string text = keel::to_json(file.types(), value).value();
    std::fwrite(&value_size, sizeof(value_size), 1, input);
    std::fwrite(text.data(), 1, text.size(), input);
}

std::string_view text_in(bytes input) {
    return {reinterpret_cast<const char*>(input.data()) + sizeof(double),
            input.size() - sizeof(double)};
}

/// Times a process's first load, and a second one after that value is freed.
template <class File, class Load>
trial loading(File file, Load load) {
    const auto run = [=](bytes input) {
        const std::string text{text_in(input)};
        const auto timed_load = [&] {
            const auto [value, seconds] = timed([&] { return load(text); });
            file.check(value);
            return seconds;
        };
        const double first = timed_load();
        return figures{{time_figure, first}, {warm_figure, timed_load()}};
    };
    return {run, [=](std::FILE* input) { write_input(file, input); }};
}

/// The most memory that a load takes beyond the value, with the text itself. Or else the text
/// alone.
template <class File>
trial measuring(File file, bool is_peak) {
    const auto run = [=](bytes input) {
        auto size = static_cast<double>(text_in(input).size());
        if (is_peak) {
            double value_size = 0;
            std::memcpy(&value_size, input.data(), sizeof(value_size));
            const double before = scene::peak_bytes();
            const auto value = load_with_keel<File>(text_in(input));
            size += scene::peak_bytes() - before - value_size;
            file.check(value);
        }
        return figures{{time_figure, 1}, {peak_figure, size}};
    };
    return {run, [=](std::FILE* input) { write_input(file, input); }};
}

template <class File>
std::array<registration, 2> add_rows(const std::string& name, File file, int rounds) {
    return {registration{{
                .name = name,
                .keel = loading(file, load_with_keel<File>),
                .peers = {{"RapidJSON", loading(file, File::read), at_most(1.3)}},
                .extras = {{warm_figure, unit::seconds, at_most(1.3)}},
                .rounds = rounds,
            }},
            registration{{
                .name = name + " in memory",
                .keel = measuring(file, true),
                .peers = {{"the text", measuring(file, false)}},
                .extras = {{peak_figure, unit::bytes, at_most(2)}},
                .rounds = 1,
                .is_timed = false,
            }}};
}

const auto small_rows = add_rows("text/load/100k", scene_file{{100'000}}, 10);
const auto large_rows = add_rows("text/load/1M", scene_file{{1'000'000}}, 3);
const auto record_rows = add_rows("text/load/records", records_file{}, 3);

} // namespace
} // namespace bench::text
