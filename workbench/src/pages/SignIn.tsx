import { useQuery } from "@tanstack/react-query";
import { useLocation, useSearchParams } from "wouter";
import { api, call } from "@/api/client";
import { messages } from "@/i18n";
import { buttonClass, Loaded, Notice, useTitle } from "@/ui";

const t = messages(
  {
    title: "Sign in to Belay",
    with: (name: string) => `Continue with ${name}`,
    link: "Open the link that belay serve printed, or the one that your administrator sent. Each link works once.",
    errors: {
      link: "That link was used already, or is too old. Ask your administrator for a new one or, if the server is yours, run belay serve again.",
      state: "That sign-in took too long, or began in another browser. Try again.",
      provider: "The identity provider did not confirm who you are. Try again.",
      unverified: "Your email address is not verified. Verify it with your identity provider.",
      not_allowed: "Your account is not allowed here. Ask an administrator.",
      disabled: "Your account is disabled. Ask an administrator.",
    },
  },
  {
    title: "登录 Belay",
    with: (name) => `使用 ${name} 继续`,
    link: "请打开 belay serve 输出的链接，或管理员发给你的链接。每个链接只能使用一次。",
    errors: {
      link: "该链接已被使用或已过期，请向管理员索取新链接；如果服务器是你自己的，请再次运行 belay serve。",
      state: "登录已超时，或是在另一个浏览器中发起的，请重试。",
      provider: "身份提供方未能确认你的身份，请重试。",
      unverified: "你的邮箱尚未验证，请先在身份提供方完成验证。",
      not_allowed: "你的账号无权访问，请联系管理员。",
      disabled: "你的账号已被停用，请联系管理员。",
    },
  },
);

export function SignIn() {
  useTitle(t.title);
  const [[path], [search]] = [useLocation(), useSearchParams()];
  const query = useQuery({ queryKey: ["sign-in"], queryFn: () => call(api.GET("/sign-in")) });
  const error = Object.entries(t.errors).find(([code]) => code === search.get("error"))?.[1];
  const next = new URLSearchParams({ next: path === "/sign-in" ? "/" : path });
  return (
    <main className="flex flex-1 overflow-y-auto p-4">
      <div className="m-auto flex w-full max-w-sm flex-col gap-4 rounded-2xl border bg-raised p-8 shadow-card">
        <img src="/icon.svg" alt="" className="mx-auto size-10" />
        <h1 className="text-center text-xl font-semibold tracking-tight">{t.title}</h1>
        {error && <Notice tone="bad">{error}</Notice>}
        <Loaded query={query}>
          {({ ways }) =>
            ways.length === 0 ? (
              <p className="text-center text-sm text-muted">{t.link}</p>
            ) : (
              ways.map(({ id, name, url }, i) => (
                <a key={id} href={`${url}?${next}`} className={buttonClass({ variant: i ? "secondary" : "primary" })}>
                  {t.with(name)}
                </a>
              ))
            )
          }
        </Loaded>
      </div>
    </main>
  );
}
