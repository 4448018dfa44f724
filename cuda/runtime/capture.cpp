#include "runtime/capture.hpp"

#include "runtime/device_scope.hpp"
#include "runtime/guest_stream.hpp"

#include <algorithm>
#include <set>

namespace cayley::detail::cuda {
namespace {

constexpr std::size_t most_lanes = 3;

using Graph = Unique<cudaGraph_t, cudaGraphDestroy>;
using Executable = Unique<cudaGraphExec_t, cudaGraphExecDestroy>;

class GraphReplay final : public Replay {
 public:
  GraphReplay(int gpu, cudaStream_t stream, Resources resources, Executable executable)
      : gpu_(gpu), stream_(stream), resources_(std::move(resources)), executable_(std::move(executable)) {}
  ~GraphReplay() override {
    quietly_on(gpu_, [&] {
      executable_.reset();
      resources_.clear();
    });
  }

  void run() override {
    const DeviceScope scope(gpu_);
    const std::scoped_lock lock(mutex_);  // A graph object is not thread-safe.
    const Turn turn(stream_, Turn::On::home);
    check(cudaGraphLaunch(executable_.get(), turn.stream()), "cudaGraphLaunch");
  }

 private:
  int gpu_;
  cudaStream_t stream_;
  std::mutex mutex_;
  Resources resources_;
  Executable executable_;
};

/// A step continues the lane whose last step it depends on, or else takes the lane that has been idle longest.
std::vector<std::size_t> assign_lanes(const std::vector<Step>& steps) {
  std::vector<std::size_t> lane_of;
  std::vector<std::ptrdiff_t> last_step(most_lanes, -1);
  for (const Step& step : steps) {
    std::size_t lane = std::ranges::min_element(last_step) - last_step.begin();
    std::ptrdiff_t latest = -1;
    for (const std::size_t earlier : step.after) {
      const auto index = static_cast<std::ptrdiff_t>(earlier);
      if (last_step[lane_of[earlier]] == index && index > latest) {
        latest = index;
        lane = lane_of[earlier];
      }
    }
    last_step[lane] = std::ssize(lane_of);
    lane_of.push_back(lane);
  }
  return lane_of;
}

Event mark(const Lane& lane) {
  Event event = make_event();
  check(cudaEventRecord(event.get(), lane.stream()), "cudaEventRecord");
  return event;
}

void wait_for(const Lane& lane, const Event& event) {
  check(cudaStreamWaitEvent(lane.stream(), event.get()), "cudaStreamWaitEvent");
}

}  // namespace

void Capture::launch_all(const std::vector<Step>& steps, const std::vector<std::size_t>& lane_of,
                         Resources& resources) {
  const std::set<std::size_t> used(std::from_range, lane_of);
  const Event start = mark(lanes_[0]);
  for (const std::size_t lane : used) wait_for(lanes_[lane], start);

  std::vector<Event> finished;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    Lane& lane = lanes_[lane_of[i]];
    for (const std::size_t earlier : steps[i].after) {
      if (lane_of[earlier] != lane_of[i]) wait_for(lane, finished[earlier]);
    }
    std::ranges::move(lane.launch(steps[i].call), std::back_inserter(resources));
    finished.push_back(mark(lane));
  }
  for (const std::size_t lane : used) wait_for(lanes_[0], mark(lanes_[lane]));
}

std::unique_ptr<Replay> Capture::prepare(const std::vector<Step>& steps) {
  const std::vector<std::size_t> lane_of = assign_lanes(steps);
  const std::scoped_lock lock(mutex_);
  while (lanes_.size() <= std::ranges::max(lane_of)) lanes_.emplace_back(gpu_, cudaStreamNonBlocking);
  for (std::size_t i = 0; i < steps.size(); ++i) lanes_[lane_of[i]].make_handles_for(steps[i].call);

  // The relaxed mode lets the calls allocate their scratch memory and load their kernels as they are captured.
  check(cudaStreamBeginCapture(lanes_[0].stream(), cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
  Resources resources;
  cudaGraph_t captured = nullptr;
  try {
    launch_all(steps, lane_of, resources);
  } catch (...) {
    (void)cudaStreamEndCapture(lanes_[0].stream(), &captured);
    const Graph discarded(captured);
    (void)cudaGetLastError();
    throw;
  }
  check(cudaStreamEndCapture(lanes_[0].stream(), &captured), "cudaStreamEndCapture");
  const Graph graph(captured);
  auto executable = make<Executable>("cudaGraphInstantiate", cudaGraphInstantiate, graph.get(), 0);
  return std::make_unique<GraphReplay>(gpu_.index, replay_stream_, std::move(resources), std::move(executable));
}

}  // namespace cayley::detail::cuda
