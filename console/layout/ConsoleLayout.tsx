import { Box, Divider, type Theme, useMediaQuery } from "@mui/material";
import { type ReactElement, type ReactNode, useEffect } from "react";
import { AppBar, Layout, Menu, usePermissions, useSidebarState } from "react-admin";
import { useChosenProfile, useProfiles } from "../api/profiles.ts";
import type { Role } from "../auth/session.ts";
import { useJobNews } from "../jobs/hooks.ts";
import { screensFor } from "../screens.ts";
import { Logo } from "./Logo.tsx";
import { Select } from "./Select.tsx";

function ProfileSwitcher(): ReactNode {
  const { profiles = [] } = useProfiles().data ?? {};
  const [profile, choose] = useChosenProfile();
  if (!profile) return null;
  return (
    <Select
      value={profile.name}
      onChange={choose}
      options={profiles.map(({ name }) => name)}
      slotProps={{
        select: {
          renderValue: (name) => `Profile: ${name}`,
          SelectDisplayProps: { "aria-label": "Profile" },
        },
      }}
      sx={{ mr: 1, maxWidth: 260, "& .MuiSelect-select": { py: 0.6, fontSize: 14 } }}
    />
  );
}

const TopBar = (): ReactElement => (
  <AppBar alwaysOn color="inherit" elevation={0} sx={{ borderBottom: 1, borderColor: "divider" }}>
    <Logo />
    <Box sx={{ flex: 1 }} />
    <ProfileSwitcher />
  </AppBar>
);

function SideMenu(): ReactElement {
  const { permissions: role } = usePermissions<Role>();
  return (
    <nav>
      <Menu sx={{ mt: 1.5 }}>
        {screensFor(role).flatMap(({ path, label, Icon, startsGroup }) => [
          startsGroup && <Divider key={`before ${path}`} sx={{ mx: 2 }} />,
          <Menu.Item key={path} to={`/${path}`} primaryText={label} leftIcon={<Icon />} />,
        ])}
      </Menu>
    </nav>
  );
}

export function ConsoleLayout({ children }: { children?: ReactNode }): ReactElement {
  useJobNews();
  const isWide = useMediaQuery((theme: Theme) => theme.breakpoints.up("md"));
  const [, setOpen] = useSidebarState();
  useEffect(() => setOpen(isWide), [isWide, setOpen]);
  return (
    <Layout appBar={TopBar} menu={SideMenu}>
      {children}
    </Layout>
  );
}
