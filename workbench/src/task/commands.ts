import { useMutation } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { api, byID, call, type Schemas } from "@/api/client";

// None of these touches the view: what they do comes back through the task's stream.

export const useCommand = (id: string, command: "pause" | "resume" | "cancel") =>
  useMutation({ mutationFn: () => call(api.POST(`/tasks/{id}/${command}`, byID(id))) });

export const useTune = (id: string) =>
  useMutation({ mutationFn: (body: Schemas["Tuning"]) => call(api.POST("/tasks/{id}/tune", { ...byID(id), body })) });

export function useFork(id: string) {
  const [, navigate] = useLocation();
  return useMutation({
    mutationFn: (step: number) => call(api.POST("/tasks/{id}/fork", { ...byID(id), body: { step } })),
    onSuccess: (fork) => navigate(`/tasks/${fork.id}`),
  });
}
