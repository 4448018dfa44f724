// Runs an algorithm of backend/pagewise on each page, with a team that suits the pages' size and number.
#pragma once

#include "backend/types.hpp"
#include "kernels/teams.cuh"
#include "routing.hpp"

#include <bit>

namespace cayley::detail::cuda {

template <class T, class Team, class PagewiseCall>
__global__ void __launch_bounds__(most_team_threads)
    process_pages(Team team, const __grid_constant__ PagewiseCall call, char* scratch, std::size_t scratch_bytes) {
  follow_previous_kernel();
  for (Index page = team.index(); page < call.pages; page += team.count()) {
    pagewise::process<T>(team, call, page, scratch + team.index() * scratch_bytes);
    if (page + team.count() < call.pages) team.sync();  // The next page reuses the scratch memory.
  }
}

template <class T, class PagewiseCall>
void enqueue_pages(Lane& lane, const PagewiseCall& call) {
  const Index multiprocessors = lane.gpu().multiprocessors;
  const Index entries = call.rows * call.cols;
  const auto scratch_for = [&](Index team_size) {
    return std::size_t(divide_up(pagewise::scratch_bytes<T>(call, team_size), sizeof(ReducedValue))) *
           sizeof(ReducedValue);
  };
  const auto launch_teams = [&]<class Team>(Team team, Index teams, Index team_size, int threads) {
    const Index blocks = divide_up(teams * team_size, threads);
    const std::size_t bytes = scratch_for(team_size);
    auto* scratch = static_cast<char*>(lane.scratch(blocks * threads / team_size * bytes));
    launch_early(lane, process_pages<T, Team, PagewiseCall>, blocks, threads, 0, team, call, scratch, bytes);
  };

  const TeamKind kind = team_for(call, lane.gpu().multiprocessors);
  if (kind == TeamKind::thread) return launch_teams(ThreadTeam(), std::min(call.pages, multiprocessors * 512), 1, 128);
  if (kind == TeamKind::block) {
    const Index share = call.pages < multiprocessors ? 4 : 16;
    const int threads = std::clamp<Index>(std::bit_ceil(std::size_t(entries / share)), 32, most_team_threads);
    return launch_teams(BlockTeam(), std::min(call.pages, multiprocessors * 1024 / threads), threads, threads);
  }

  // The launch bounds let each multiprocessor hold one block.
  const Index blocks = std::min({divide_up(entries, 8 * most_team_threads), multiprocessors, Index{most_team_threads}});
  const std::size_t bytes = scratch_for(blocks * most_team_threads);
  auto* scratch = static_cast<char*>(lane.scratch(bytes + blocks * sizeof(ReducedValue)));
  cudaLaunchAttribute cooperative{cudaLaunchAttributeCooperative, {}, {}};
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{dim3(blocks), dim3(most_team_threads), 0, lane.stream(), &cooperative, 1};
  check(cudaLaunchKernelEx(&config, process_pages<T, GridTeam, PagewiseCall>,
                           GridTeam{reinterpret_cast<ReducedValue*>(scratch + bytes)}, call, scratch, bytes),
        "cudaLaunchKernel");
}

template <class PagewiseCall>
void enqueue_pagewise(Lane& lane, const PagewiseCall& call) {
  visit_floating(call.type, [&]<class T> { enqueue_pages<T>(lane, call); });
}

}  // namespace cayley::detail::cuda
