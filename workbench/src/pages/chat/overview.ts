import { useQuery } from "@tanstack/react-query";
import { api, call } from "@/api/client";

/** It is read again and again, since pairing ends in the chat. */
export const useChat = () => useQuery({ queryKey: ["chat"], queryFn: () => call(api.GET("/chat")), refetchInterval: 2000 });

export const serviceName = (name: string) => name.charAt(0).toUpperCase() + name.slice(1);
