// Loads instances from files that have no checksums to stop them. An input is a byte that picks
// how to load, then one message: the size of its body, its body and its tables. The message is a
// level, or else the prefab of a sound level.

#include "harness.hpp"
#include "rings.hpp"
#include "zoo.hpp"

#include <keel/format/frame.hpp>
#include <keel/keel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace {

namespace detail = keel::detail;
using fuzz::require;
using file_map = std::map<std::string, std::string, std::less<>>;

constexpr keel::limits limits{.memory = 64U << 20U};

/// Files in memory.
class memory_source final : public keel::asset_source {
public:
    explicit memory_source(const file_map& files) : files_(&files) {}

    [[nodiscard]] keel::result<keel::byte_buffer> read(std::string_view key) const override {
        const auto found = files_->find(key);
        if (found == files_->end()) {
            return keel::error{keel::errc::file_not_found, "no such file"};
        }
        keel::byte_buffer bytes;
        bytes.append(found->second.data(), found->second.size());
        return bytes;
    }

private:
    const file_map* files_;
};

std::string text_of(const keel::byte_buffer& bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A prefab, a variant of it, and a level that overrides both in every way.
file_map make_files() {
    using namespace first;
    keel::seed_ids(1);
    file_map files;
    keel::asset_cache assets{types};
    assets.mount(memory_source{files});
    const auto save = [&](const char* key, const keel::ref<Animal>& root) {
        files[key] = text_of(keel::to_bytes(types, root, {.ids = keel::ids::all}).value());
    };
    save("zoo", make_zoo(2));
    const keel::ref<Animal> variant = keel::instantiate<Animal>(assets, "zoo").value();
    variant->place.x = 2;
    save("variant", variant);

    const keel::ref<Animal> level = keel::make<Animal>();
    const keel::ref<Animal> one = keel::instantiate<Animal>(assets, "variant").value();
    const keel::ref<Animal> other = keel::instantiate<Animal>(assets, "zoo").value();
    const keel::ref<Bird> bird = keel::cast<Bird>(one->young.back());
    level->young = {one, other};
    level->mother = bird;
    bird->mood = Mood::angry;
    bird->moods = {{"day", Mood::calm}, {"dusk", Mood::calm}};
    bird->calls[3] = {7, 8};
    bird->perch = Point{1, 3};
    bird->nest->value = 4;
    bird->history.clear();
    bird->young = {keel::make<Fish>()};
    keel::set_persistent_id(*bird, "bird");
    keel::wire(types, *bird, "moved", *level, "greet", "again", other).value();
    keel::wires_from(*one)[0].link.disconnect();
    std::swap(one->young[0], one->young[1]);
    other->young.pop_back();
    other->toy = std::exchange(other->young[0], {});
    keel::pin(types, *other, "place").value();
    save("level", level);
    return files;
}

const file_map& sound_files() {
    static const file_map files = make_files();
    return files;
}

std::string as_input(std::string_view file) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span{file});
    const detail::frame message =
        detail::open_message(bytes, detail::read_header(bytes, {}).value(), {}).value();
    const std::size_t size = message.body.size();
    return std::string{static_cast<char>(size), static_cast<char>(size >> 8U)}.append(
        reinterpret_cast<const char*>(message.body.data()), size + message.tables.size());
}

std::string as_file(std::string_view input) {
    const std::size_t body =
        detail::load_number<std::uint16_t>(std::as_bytes(std::span{input}).data());
    input.remove_prefix(2);
    keel::byte_buffer file;
    static_cast<void>(file.extend(detail::header_size));
    file.append(input.data(), input.size());
    detail::seal_frame(file, detail::header_size + std::min(body, input.size()));
    return text_of(file);
}

void try_level(const keel::catalog& types, keel::unknown policy, const file_map& files) {
    using handle = keel::ref<keel::any_object>;
    fuzz::rings made{types};
    keel::asset_cache assets{types, {.loading = {.unknown = policy, .limits = limits}}};
    assets.mount(memory_source{files});
    keel::load_report report;
    const keel::load_options options{policy, &report, assets, limits};
    const keel::result<handle> level =
        keel::from_bytes<handle>(types, std::as_bytes(std::span{files.at("level")}), options);
    if (!level) {
        return;
    }
    const std::vector<detail::object_ptr> objects = made.hold(*level);
    if (const keel::result<keel::byte_buffer> saved = keel::to_bytes(types, *level)) {
        made.hold(keel::from_bytes<handle>(types, *saved, options).value_or(handle{}));
    }
    for (const detail::object_ptr& each : objects) {
        if (!keel::prefab_of(*each.get()).empty()) {
            static_cast<void>(keel::overrides(types, *each.get()));
            static_cast<void>(keel::revert(types, *each.get()));
        }
    }
    made.hold(*level);
}

constexpr int ways = 12;

} // namespace

std::vector<std::string> fuzz::seeds() {
    std::vector<std::string> all;
    all.reserve(ways);
    for (char way = 0; way < ways; ++way) {
        all.push_back(way + as_input(sound_files().at(way < ways / 2 ? "level" : "variant")));
    }
    return all;
}

void fuzz::try_input(std::string_view input) {
    if (input.size() < 3) {
        return;
    }
    const int way = static_cast<unsigned char>(input[0]) % ways;
    file_map files = sound_files();
    files[way < ways / 2 ? "level" : "variant"] = as_file(input.substr(1));
    try_level(way % 6 < 3 ? first::types : second::types, static_cast<keel::unknown>(way % 3),
              files);
    require(keel::live_objects() == 0);
}
