// Saves the scene and the records as text.

#include "workloads/text/saving.hpp"

#include "harness/row.hpp"
#include "workloads/scene/trials.hpp"

#include <keel/json.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bench::text {
namespace {

using scene::peak_figure;
using scene::warm_figure;

/// A scene to save. Its objects have no ids until keel first saves it.
struct scene_job {
    scene::tree shape;

    [[nodiscard]] scene_root make() const { return scene::builder<scene_classes>::build(shape); }
    static const keel::catalog& types() { return scene_classes::types(); }

    [[nodiscard]] rapidjson::StringBuffer write(const scene_root& root) const {
        return write_by_hand(root, shape.size + scene::material_count + scene::geometry_count);
    }

    void check(const scene_root& /*saved*/, std::string_view text) const {
        scene::checker<scene_classes>::check(shape,
                                             keel::from_json<scene_root>(types(), text).value());
    }
};

/// The records to save.
struct records_job {
    using records = std::vector<values::record>;

    static records make() { return values::make_records(); }
    static keel::catalog types() { return {}; }
    static rapidjson::StringBuffer write(const records& all) { return write_by_hand(all); }

    static void check(const records& saved, std::string_view text) {
        verify(keel::from_json<records>({}, text).value() == saved, "the text has other records");
    }
};

std::string_view view_of(const std::string& text) {
    return text;
}

std::string_view view_of(const rapidjson::StringBuffer& text) {
    return {text.GetString(), text.GetSize()};
}

const auto with_keel = [](const auto& job, const auto& value) {
    return keel::to_json(job.types(), value).value();
};

const auto with_rapidjson = [](const auto& job, const auto& value) { return job.write(value); };

/// Times a process's first save, and a second one after that text is freed.
template <class Job, class Save>
trial saving(Job job, Save save) {
    return {[=](std::span<const std::byte>) {
        const auto value = job.make();
        const auto timed_save = [&] { return timed([&] { return save(job, value); }); };
        std::size_t first_hash = 0;
        double first = 0;
        {
            const auto [text, seconds] = timed_save();
            first_hash = std::hash<std::string_view>{}(view_of(text));
            first = seconds;
        }
        const auto [text, warm] = timed_save();
        verify(std::hash<std::string_view>{}(view_of(text)) == first_hash, "two saves differ");
        job.check(value, view_of(text));
        return figures{{time_figure, first}, {warm_figure, warm}};
    }};
}

/// How far the first save raises the process's peak of memory, or else the size of its text.
template <class Job>
trial measuring(Job job, bool is_peak) {
    return {[=](std::span<const std::byte>) {
        const auto value = job.make();
        const double before = scene::peak_bytes();
        const std::string text = with_keel(job, value);
        const double bytes =
            is_peak ? scene::peak_bytes() - before : static_cast<double>(text.size());
        return figures{{time_figure, 1}, {peak_figure, bytes}};
    }};
}

template <class Job>
std::array<registration, 2> add_rows(const std::string& name, Job job, int rounds) {
    return {registration{{
                .name = name,
                .keel = saving(job, with_keel),
                .peers = {{"RapidJSON", saving(job, with_rapidjson), at_most(0.7)}},
                .extras = {{warm_figure, unit::seconds, at_most(0.7)}},
                .rounds = rounds,
            }},
            registration{{
                .name = name + " in memory",
                .keel = measuring(job, true),
                .peers = {{"the text", measuring(job, false)}},
                .extras = {{peak_figure, unit::bytes, at_most(2)}},
                .rounds = 1,
                .is_timed = false,
            }}};
}

const auto small_rows = add_rows("text/save/100k", scene_job{{100'000}}, 10);
const auto large_rows = add_rows("text/save/1M", scene_job{{1'000'000}}, 3);
const auto record_rows = add_rows("text/save/records", records_job{}, 3);

} // namespace
} // namespace bench::text
